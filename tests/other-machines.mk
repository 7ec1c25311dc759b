# Checks of toolkits, cards and CPUs that this machine need not have. Included by the Makefile.

.PHONY: test-oldest-cuda test-cubins test-aarch64 every-cuda-file

# Everything that nvcc compiles, and the links that need no library but the runtime.
every-cuda-file: all $(call objects,$(wildcard tests/*.cu)) $(filter-out %/gemm.so,$(TEST_PLUGINS)) $(DEVICE_MUTANTS)
	@$(NVCC) $(CUDA_OPTIONS) -Iinclude -c examples/gemm.cu -o $(BUILD)/objects/gemm.o

# sm_90 has the most code of its own. The host code is only here to be linked.
test-oldest-cuda:
	@sh scripts/oldest-cuda.sh $(BUILD)/cuda-12.0
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/oldest-cuda CUDA= CUDA_HOME=$(abspath $(BUILD)/cuda-12.0) \
	  ARCH=90 CFLAGS=-O0 every-cuda-file
	@$(BUILD)/oldest-cuda/warpmark list >/dev/null
	@sh tests/lost-reductions.sh $(abspath $(BUILD)/cuda-12.0) $(BUILD)/oldest-cuda/libwarpmark.a

WRAPPED := __cudaRegisterFunction cudaGetDevice cudaDeviceGetAttribute cudaFuncGetAttributes \
  cudaFuncSetAttribute cudaLaunchKernelExC cudaMemsetAsync cudaPeekAtLastError
$(BUILD)/tests/launches: $(call objects,tests/launches.c) $(BUILD)/tests/everything.a
	$(call say,LINK  $@) $(CC) $(C_OPTIONS) $(LDFLAGS) $(addprefix -Wl$(comma)--wrap=,$(WRAPPED)) $^ $(LIBS) -o $@

# This build's architectures, and one more that has bulk copies but little shared memory.
OTHER_ARCH ?= 120
test-cubins: $(LIBRARY) $(if $(NVCC),$(BUILD)/tests/launches)
	@$(if $(NVCC),,echo 'make $@ needs the CUDA toolkit' >&2; exit 1)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/other-arch ARCH='$(OTHER_ARCH)' $(BUILD)/other-arch/libwarpmark.a
	@PATH=$$PATH:$(dir $(NVCC)) sh tests/cubins.sh $(BUILD)/tests/launches $(LIBRARY) $(BUILD)/other-arch/libwarpmark.a

test-aarch64:
	@MAKE='$(MAKE)' sh tests/aarch64.sh $(BUILD)/aarch64
