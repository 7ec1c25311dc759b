# `make help` lists the targets and settings.

BUILD ?= build
SUITE ?=
ARGS ?=
HISTORY ?= results/history
BASELINE ?= results/baselines/h100-80gb-hbm3.json
CCCL_HOME ?=
CFLAGS ?= -O3 -g
NVCCFLAGS ?= -O3

VERSION := $(shell sed -n 's/^.define WM_VERSION "\(.*\)"/\1/p' include/warpmark/core.h)
SONAME := libwarpmark.so.$(firstword $(subst ., ,$(VERSION)))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules

# Replaces $(1) with standard input unless they are the same, so that its date means a change.
update = cat >$(1).$$$$ && { cmp -s $(1).$$$$ $(1) && rm $(1).$$$$ || mv $(1).$$$$ $(1); }

ifneq ($(filter-out clean help dist uninstall fuzz,$(or $(MAKECMDGOALS),all)),)
$(shell mkdir -p $(BUILD) && CC='$(CC)' CUDA='$(CUDA)' CUDA_HOME='$(CUDA_HOME)' ARCH='$(ARCH)' \
  CCCL_HOME='$(CCCL_HOME)' LAPACK='$(LAPACK)' INSTALLING='$(filter install,$(MAKECMDGOALS))' \
  sh scripts/configure.sh $(BUILD) | { $(call update,$(BUILD)/config.mk); })
include $(BUILD)/config.mk
endif

# ---- Flags ----

DEPS := $(BUILD)/deps
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Wformat=2 -Wundef -Wvla
C_WARNINGS := $(WARNINGS) -Wpedantic -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
DEFINES := -D_GNU_SOURCE -DWM_CUDA=$(if $(NVCC),1,0) -DWM_LAPACK=$(HAVE_LAPACK)
INCLUDES := -I. -Iinclude -I$(BUILD) -isystem $(DEPS)/include
# Without contraction, generated inputs are the same bits on every CPU.
C_OPTIONS := -std=c17 -fopenmp -ffp-contract=off -fno-math-errno -fno-trapping-math $(CFLAGS)
# The program and the library that Python loads are linked from the same objects.
SHAREABLE := -fPIC -fno-semantic-interposition
C_ALL := $(C_OPTIONS) $(SHAREABLE) $(DEFINES) $(INCLUDES) $(addprefix -isystem ,$(CUDA_INCLUDES)) $(CPPFLAGS) \
  $(C_WARNINGS) $(if $(WERROR),-Werror)
# A card that is not listed compiles the newest PTX that is no newer than itself.
GENCODE := $(foreach arch,$(ARCHS),-gencode=arch=compute_$(arch),code=sm_$(arch) \
  -gencode=arch=compute_$(arch),code=compute_$(arch))
CUDA_OPTIONS := $(if $(NVCC),-std=c++17 -lineinfo $(GENCODE) $(NVCCFLAGS))
# nvcc adds the toolkit's CUB as a system folder, so another must be an ordinary one to come first.
CUDA_ALL := $(CUDA_OPTIONS) -DWM_CUDA=1 -I. -Iinclude $(addprefix -I,$(CCCL_INCLUDES)) \
  $(addprefix -isystem ,$(CUDA_INCLUDES)) \
  -Xcompiler -fPIC $(addprefix -Xcompiler ,$(WARNINGS)) \
  $(if $(WERROR),-Werror all-warnings -Xcompiler -Werror)

ifneq ($(and $(NVCC),$(CCCL_HOME)),)
ifeq ($(CCCL_INCLUDES)$(filter clean help dist uninstall fuzz,$(MAKECMDGOALS)),)
$(error CCCL_HOME=$(CCCL_HOME) has no cub/version.cuh in itself, include, include/cccl or cub)
endif
endif

comma := ,
# The run paths also serve dlopen, which is how CUPTI is found.
CUDA_PATHS := $(foreach folder,$(CUDA_LIBRARIES),-L$(folder) -Wl$(comma)-rpath$(comma)$(folder))
LIBS := -L$(DEPS)/lib '-Wl,-rpath,$$ORIGIN/deps/lib:$$ORIGIN/../deps/lib' -lcjson -lz -lm -ldl \
  $(if $(filter 1,$(HAVE_LAPACK)),-llapacke) \
  $(CUDA_PATHS) $(if $(NVCC),-lcudart_static -lstdc++ -lrt -lpthread)

# The flags go into every result, and a change to them rebuilds everything.
ifdef HAVE_LAPACK
$(shell printf '%s\n' '#define BUILD_COMPILER "$(shell $(CC) --version | head -n 1)"' \
  '#define BUILD_C_FLAGS "$(C_OPTIONS)"' '#define BUILD_CUDA_FLAGS "$(CUDA_OPTIONS)"' \
  '/* $(SHAREABLE) $(DEFINES) $(CPPFLAGS) $(LDFLAGS) $(WERROR) $(CCCL_INCLUDES) */' | { $(call update,$(BUILD)/build_info.h); })
endif

# ---- Sources ----

NEEDS_CUDA := $(addprefix harness/gpu/,card.c ceilings.c peaks.c cupti.c device_space.c fences.c \
  nvtx.c settings.c streams.c timer.c)
C_SOURCES := $(wildcard support/*.c kit/*.c reference/*.c readers/*.c readers/*/*.c suites/*.c suites/*/*.c harness/*.c harness/*/*.c)
ifneq ($(NVCC),)
SOURCES := $(wildcard suites/*/*.cu harness/*/*.cu) $(filter-out harness/gpu/absent.c,$(C_SOURCES))
KERNEL_SOURCES := $(wildcard kernels/*/*.cu)
LIBRARY := $(BUILD)/libwarpmark.a
SHARED_LIBRARY := $(BUILD)/libwarpmark.so.$(VERSION)
else
SOURCES := $(filter-out $(NEEDS_CUDA),$(C_SOURCES))
endif
EMBEDDED := $(sort $(wildcard suites/*.json plots/*.gnuplot harness/report/*.css))

objects = $(patsubst %,$(BUILD)/objects/%.o,$(1))
OBJECTS := $(call objects,$(SOURCES) embedded.c)
PROGRAM := $(BUILD)/warpmark
EXPORTS := -Wl,--dynamic-list=packaging/program.list

say = @mkdir -p $(@D) && $(if $(V),set -x,echo '  $(1)') &&

$(BUILD)/objects/%.c.o: %.c $(BUILD)/build_info.h | $(DEPS)/cjson.ok $(DEPS)/zlib.ok
	$(call say,CC    $<) $(CC) $(C_ALL) -MMD -MP -c $< -o $@

$(BUILD)/objects/%.cu.o: %.cu $(BUILD)/build_info.h
	$(call say,NVCC  $<) $(NVCC) $(CUDA_ALL) -MMD -MP -c $< -o $@

# Line numbers would triple the size of CUB's sorts.
$(call objects,$(wildcard suites/*/cub_*.cu)): CUDA_ALL := $(filter-out -lineinfo,$(CUDA_ALL))

$(BUILD)/objects/embedded.c.o: $(EMBEDDED) scripts/embed.sh $(BUILD)/build_info.h
	$(call say,EMBED) sh scripts/embed.sh $(EMBEDDED) | $(CC) $(C_ALL) -x c -c - -o $@

$(BUILD)/libwarpmark.a: $(call objects,$(KERNEL_SOURCES))
	$(call say,AR    $@) rm -f $@ && $(AR) rcs $@ $^

# It shares its caller's CUDA runtime, so that cudaGetLastError() explains WM_ERROR_CUDA.
$(BUILD)/libwarpmark.so.$(VERSION): $(call objects,$(KERNEL_SOURCES)) packaging/exports.map
	$(call say,LINK  $@) $(CC) -shared $(LDFLAGS) -Wl,-soname,$(SONAME),-z,defs \
	  -Wl,--version-script=packaging/exports.map $(filter %.o,$^) $(CUDA_PATHS) -lcudart -lstdc++ -lm -ldl -o $@

# These take longest to compile, so a parallel build starts with them.
SLOWEST := $(if $(NVCC),$(wildcard suites/segsort/cub_*.cu kernels/contacts/tuned.cu suites/sort/cub_*.cu \
  suites/scan/cub.cu kernels/segsort/tuned.cu kernels/sort/tuned_*.cu kernels/pairs/tuned.cu))

$(PROGRAM): $(call objects,$(SLOWEST) $(KERNEL_SOURCES)) $(OBJECTS) packaging/program.list
	$(call say,LINK  $@) $(CC) $(C_OPTIONS) $(LDFLAGS) $(EXPORTS) $(filter %.o,$^) $(LIBS) -o $@

# One at a time, because they share apt's lists.
provide = mkdir -p $(DEPS) && CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' LDFLAGS='$(LDFLAGS)' \
  flock $(DEPS) sh scripts/provide.sh $(1) $(DEPS)

$(DEPS)/%.ok:
	@$(call provide,$*) && touch $@

-include $(wildcard $(BUILD)/objects/*/*.d $(BUILD)/objects/*/*/*.d)

# ---- Targets ----

.PHONY: all bench nightly compare report profile figures check-figures gnuplot clean help

all: $(PROGRAM) $(LIBRARY) $(SHARED_LIBRARY)

# A missing gnuplot costs the plots, not the run.
gnuplot:
	@$(call provide,gnuplot) || true

bench: $(PROGRAM) gnuplot
	@$(PROGRAM) run $(SUITE) --plots plots/rendered --quick-counters $(ARGS)

nightly: $(PROGRAM)
	@$(PROGRAM) nightly $(SUITE) --history $(HISTORY) $(ARGS)

# Sets the shell's arguments to the newest $(1) results of `make bench`, unless ARGS starts with a file.
newest = $(if $(filter-out -%,$(firstword $(ARGS))),true,\
  set -- $$(ls -tr results/runs/*.json 2>/dev/null | tail -n $(1)); [ -n "$${$(1):-}" ] || \
  { echo 'make $@ takes the last $(1) of results/runs/*.json: run "make bench", or name files in ARGS' >&2; exit 2; })

compare: $(PROGRAM)
	@$(call newest,2) && $(PROGRAM) compare "$$@" $(ARGS)

report: $(PROGRAM) gnuplot
	@$(call newest,1) && mkdir -p results && $(PROGRAM) report "$$@" -o results/report.html $(ARGS)

profile: $(PROGRAM)
	@$(PROGRAM) profile $(SUITE) $(ARGS)

# These need Python 3.9, and no package.
figures check-figures: $(PROGRAM)
	@python3 scripts/figures.py $(PROGRAM) $(BASELINE) $(if $(filter check-%,$@),--check)

clean:
	rm -rf $(BUILD)

help:
	@echo 'make               build $(PROGRAM) and the kernel library'
	@echo 'make bench         run, check and plot a suite (SUITE=default, ARGS=options of "warpmark run")'
	@echo 'make nightly       run the nightly suite against HISTORY=$(HISTORY)'
	@echo 'make compare       compare the last two runs, or ARGS="OLD NEW"'
	@echo 'make report        write results/report.html for the last run, or ARGS="RESULT"'
	@echo 'make profile       capture a few calls with Nsight Systems, into results/profiles/'
	@echo 'make tune          find the tile shapes of scan, compact and segsum for this card'
	@echo 'make install       install under PREFIX=$(PREFIX); "make uninstall" removes it'
	@echo 'make dist          write $(TARBALL)'
	@echo 'make clean         remove $(BUILD)/'
	@echo
	@echo 'make test          run the tests; those that need a GPU are skipped without one'
	@echo 'make test-install  install from the tarball and from a clone, and use each copy'
	@echo 'make test-slurm    run the Slurm example on a one-node cluster of its own'
	@echo 'make test-cubins   check the shared memory and the driver calls of each kernel, for sm_$(OTHER_ARCH) too'
	@echo 'make test-aarch64  cross-compile the host code, and test the references under qemu'
	@echo 'make test-oldest-cuda  compile all the CUDA with toolkit 12.0, from conda-forge'
	@echo 'make mutants       plant small mistakes, and print the share that "warpmark check" catches'
	@echo 'make sanitize      run the kernels under compute-sanitizer'
	@echo 'make alarms        measure how often nightly is wrong on this GPU'
	@echo 'make ab-trials     measure how often ab is wrong on this GPU, and how long it takes'
	@echo 'make fuzz          fuzz each parser for FUZZ_SECONDS=$(FUZZ_SECONDS), or only ARGS="xyz npy"'
	@echo 'make figures       write the figures of README.md and docs/performance.md from the baseline'
	@echo 'make check-figures fail if those are stale'
	@echo 'make lint          check the format and the layers, and run clang-tidy and shellcheck'
	@echo 'make format        rewrite the sources with clang-format'
	@echo
	@echo 'Settings: CUDA=0, CUDA_HOME=DIR, ARCH="75 90" (default: the cards present), LAPACK=0,'
	@echo 'CCCL_HOME=DIR (another CUB for the peers), BUILD=DIR, DESTDIR=DIR, CFLAGS, NVCCFLAGS, WERROR=1, V=1'

include packaging/python.mk packaging/packaging.mk tuning/tuning.mk tests/tests.mk tests/other-machines.mk
