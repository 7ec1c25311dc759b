# The tests, the sanitizer run, the fuzzer and the linters. Included by the Makefile.

TEST_SOURCES := $(wildcard tests/test_*.c) $(if $(NVCC),$(wildcard tests/test_*.cu))
TESTS := $(patsubst tests/%,$(BUILD)/tests/%,$(basename $(TEST_SOURCES)))
TEST_PLUGINS := $(addprefix $(BUILD)/tests/,host_faults.so plugin-1.so stencil.so tunable.so contract.so \
  host_hazards.so shaped.so knobs.so sort_mistakes.so replayed.so mock_nvml.so \
  $(foreach variant,version symbol duplicate family name exits aborts unsized takes,malformed-$(variant).so) \
  $(if $(NVCC),device_faults.so my_scan.so my_scan.fatbin stencil-gpu.so transpose-gpu.so tunable-gpu.so \
  own_library.so own_library-linked.so device_hazards.so \
  contact_loop tile_list lowest_eigenvalues lanczos_modes lennard_jones skin.so))
HOST_MUTANTS := $(patsubst tests/%.c,$(BUILD)/tests/%.so,$(wildcard tests/mutants/*.c))
DEVICE_MUTANTS := $(patsubst tests/%.cu,$(BUILD)/tests/%-gpu.so,$(wildcard tests/mutants/*.cu))
MUTANTS := $(HOST_MUTANTS) $(if $(NVCC),$(DEVICE_MUTANTS))
# The matrix product needs cuBLAS, which a toolkit may lack.
HAVE_CUBLAS := $(wildcard $(addsuffix /libcublas.so,$(CUDA_LIBRARIES)))
TEST_PLUGINS += $(if $(NVCC),$(BUILD)/tests/softmax.so) $(if $(HAVE_CUBLAS),$(BUILD)/tests/gemm.so)
UNDER_TEST := $(call objects,tests/common.c tests/synthetic.c) $(BUILD)/tests/everything.a
HEADERS := $(wildcard include/warpmark/*.h tests/plugins/*.h) $(BUILD)/build_info.h

$(call objects,$(wildcard tests/*.c tests/*.cu)): | $(DEPS)/cmocka.ok $(DEPS)/cjson.ok
$(call objects,$(wildcard tests/*.cu)): CUDA_ALL += -isystem $(DEPS)/include

$(BUILD)/tests/everything.a: $(filter-out %/main.c.o,$(OBJECTS)) $(call objects,$(KERNEL_SOURCES))
	$(call say,AR    $@) rm -f $@ && $(AR) qcs $@ $^

link_test = $(call say,LINK  $@) $(CC) $(C_OPTIONS) $(LDFLAGS) $(EXPORTS) $^ -lcmocka $(LIBS) -o $@
$(BUILD)/tests/%: $(BUILD)/objects/tests/%.c.o $(UNDER_TEST)
	$(link_test)
$(BUILD)/tests/%: $(BUILD)/objects/tests/%.cu.o $(UNDER_TEST)
	$(link_test)

# Plug-ins see the public headers alone, as users' do.
c_plugin = $(call say,CC    $@) $(CC) $(C_OPTIONS) -D_GNU_SOURCE $(C_WARNINGS) $(if $(WERROR),-Werror) \
  -shared -fPIC $(1) -Iinclude $< -lm -o $@
cuda_plugin = $(call say,NVCC  $@) $(NVCC) -x cu $(CUDA_OPTIONS) $(if $(WERROR),-Werror all-warnings) \
  -shared -Xcompiler -fPIC -Iinclude $< -o $@
$(BUILD)/tests/%.so: tests/plugins/%.c $(HEADERS)
	$(c_plugin)
$(BUILD)/tests/plugin-%.so: tests/compatibility/plugin-%.c $(BUILD)/build_info.h
	$(call c_plugin,-Itests/compatibility/include-$*)
$(BUILD)/tests/mock_nvml.so: tests/plugins/mock_nvml.c $(HEADERS)
	$(call c_plugin,-Xlinker -soname=libnvidia-ml.so.1)
$(BUILD)/tests/%-linked.so: tests/plugins/%.c $(HEADERS)
	$(call c_plugin,-DOWN_COPY)
$(BUILD)/tests/%.so: examples/%.c $(HEADERS)
	$(c_plugin)
$(BUILD)/tests/malformed-%.so: tests/plugins/malformed.c $(HEADERS)
	$(call c_plugin,-DVARIANT_$*)
$(BUILD)/tests/%.so: tests/plugins/%.cu $(HEADERS)
	$(cuda_plugin)
$(BUILD)/tests/%.so: examples/%.cu $(HEADERS)
	$(cuda_plugin)
$(BUILD)/tests/%.fatbin: examples/%.cu $(HEADERS)
	$(call say,NVCC  $@) $(NVCC) $(CUDA_OPTIONS) -fatbin -Iinclude $< -o $@
$(BUILD)/tests/softmax.so: examples/softmax.cu $(HEADERS)
	$(cuda_plugin) -Xcompiler -fopenmp
$(BUILD)/tests/gemm.so: examples/gemm.cu $(HEADERS)
	$(cuda_plugin) $(foreach folder,$(CUDA_LIBRARIES),-L$(folder) -Xlinker -rpath=$(folder)) -lcublas
$(BUILD)/tests/%-gpu.so: tests/plugins/%.c $(HEADERS)
	$(cuda_plugin)
$(BUILD)/tests/%-gpu.so: examples/%.c $(HEADERS)
	$(cuda_plugin)

$(BUILD)/tests/mutants/%.so: tests/mutants/%.c tests/mutants/mutants.h $(HEADERS)
	$(c_plugin) -lm
$(BUILD)/tests/mutants/%-gpu.so: tests/mutants/%.cu $(wildcard tests/mutants/*h) $(HEADERS)
	$(cuda_plugin)

# The library's examples link nothing but the library and the CUDA runtime.
$(BUILD)/tests/%: examples/%.c examples/common.h $(LIBRARY)
	$(call say,CC    $@) $(CC) $(C_ALL) $< $(LIBRARY) $(addprefix -L,$(CUDA_LIBRARIES)) \
	  -lcudart_static -lstdc++ -lm -ldl -lrt -lpthread -o $@
$(BUILD)/tests/%: examples/%.cu examples/common.h $(LIBRARY)
	$(call say,NVCC  $@) $(NVCC) $(CUDA_OPTIONS) $(if $(WERROR),-Werror all-warnings) -Iinclude $< $(LIBRARY) -o $@

.PHONY: test test-programs test-install test-slurm mutants alarms ab-trials fuzz sanitize lint format

# What compiles slowly comes first, so that a parallel build does not end on it.
test-programs: $(call objects,$(SLOWEST) $(filter %.cu,$(TEST_SOURCES))) $(TEST_PLUGINS) all $(TESTS) \
  $(HOST_MUTANTS) $(BUILD)/tests/resample $(TUNING)/row

test: test-programs gnuplot
	@sh tests/run.sh $(BUILD) $(TESTS)

test-install:
	@bash tests/install.sh tarball CUDA='$(CUDA)' ARCH='$(ARCHS)'
	@bash tests/install.sh clone CUDA=0

test-slurm: $(PROGRAM)
	@sh tests/slurm.sh $(PROGRAM)

mutants: $(PROGRAM) $(MUTANTS)
	@$(if $(NVCC),,echo 'The device mutants are skipped: this build has no CUDA.')
	@V=$(V) sh tests/mutants/run.sh $(PROGRAM) $(MUTANTS)

alarms: $(PROGRAM) $(BUILD)/tests/tunable-gpu.so $(BUILD)/tests/resample
	@rm -rf $(BUILD)/alarms && sh tests/alarms.sh $(BUILD) $(BUILD)/alarms $(ARGS)

$(BUILD)/tests/tunable-gpu-slower.so: CUDA_OPTIONS += -DBUILT_FACTOR=1.01 -DBUILT_N=50000
$(BUILD)/tests/tunable-gpu-slower.so: tests/plugins/tunable.c $(HEADERS)
	$(cuda_plugin)

ab-trials: $(PROGRAM) $(BUILD)/tests/tunable-gpu.so $(BUILD)/tests/tunable-gpu-slower.so
	@rm -rf $(BUILD)/ab-trials && sh tests/ab-trials.sh $(BUILD) $(BUILD)/ab-trials $(ARGS)

FUZZ_SECONDS ?= 60
FUZZ_CC ?= $(firstword $(shell command -v clang-19) clang)
# Clang's pointer-overflow check reports the end of an empty array, NULL + 0, and glibc's obstack macros.
FUZZ_FLAGS := -w -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
  -fno-sanitize-recover=all

$(call objects,tests/fuzz/fuzz.c): | $(DEPS)/cjson.ok
$(BUILD)/tests/fuzz: $(call objects,tests/fuzz/fuzz.c) $(BUILD)/tests/everything.a
	$(call say,LINK  $@) $(CC) $(C_OPTIONS) -fsanitize=fuzzer $^ $(LIBS) -o $@

fuzz:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CUDA=0 LAPACK=0 WERROR= CC=$(FUZZ_CC) \
	  CFLAGS='$(FUZZ_FLAGS)' $(BUILD)/fuzz/tests/fuzz
	@sh tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(ARGS)

sanitize: $(PROGRAM)
	@PATH=$(dir $(NVCC)):$$PATH $(PROGRAM) check tests/sanitize.json -i classic,tuned --sanitize $(ARGS)

CLANG_FORMAT ?= $(firstword $(shell command -v clang-format-19) clang-format)
CLANG_TIDY ?= $(firstword $(shell command -v clang-tidy-19) clang-tidy)
CODE := $(shell find include kernels kit readers reference harness suites support tests examples tuning \
  -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
LINTED := $(filter %.c $(if $(NVCC),%.cu),$(filter-out $(if $(NVCC),,$(NEEDS_CUDA) examples/% tests/launches.c),$(CODE)))

$(BUILD)/lint/%.c.ok: %.c .clang-tidy $(filter %.h,$(CODE)) | $(DEPS)/cmocka.ok $(DEPS)/cjson.ok $(DEPS)/zlib.ok
	$(call say,TIDY  $<) $(CLANG_TIDY) --quiet $< -- -std=c17 -fopenmp $(DEFINES) $(INCLUDES) \
	  $(addprefix -isystem ,$(CUDA_INCLUDES)) && touch $@

$(BUILD)/lint/%.cu.ok: %.cu .clang-tidy $(filter %.h %.cuh,$(CODE)) | $(DEPS)/cmocka.ok $(DEPS)/cjson.ok
	$(call say,TIDY  $<) sh scripts/tidy-cuda.sh $(CLANG_TIDY) $< $(BUILD) $(CUDA_INCLUDES) && touch $@

lint: $(patsubst %,$(BUILD)/lint/%.ok,$(LINTED))
	@$(CLANG_FORMAT) --dry-run --Werror $(CODE)
	sh scripts/check-layers.sh
	shellcheck scripts/*.sh packaging/*sh tests/*.sh tests/*/*.sh examples/ci/*.sh .ci/run

format:
	@$(CLANG_FORMAT) -i $(CODE)
