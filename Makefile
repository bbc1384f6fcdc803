# Each target does its own set-up. All share one build tree, so the library is compiled once.
#
#   make run      [FILE=atoms.pqr] [DEVICE=cpu]          the example
#   make test     [ONLY=regex]                           the tests, on every backend
#   make bench    [DEVICE=cpu] [JSON=file] [ONLY=regex]  Treadle against its peers
#   make lint, make format
#   make install  [PREFIX=/usr/local]
#   make clean
#
# WERROR=1 makes warnings errors, and JOBS limits the number of processes.

BUILD := build/release
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local

# These reach the recipes through the environment, so that neither make nor a shell expands what they hold.
override FILE := $(value FILE)
override DEVICE := $(value DEVICE)
override JSON := $(value JSON)
override ONLY := $(value ONLY)
override PREFIX := $(value PREFIX)
export FILE DEVICE JSON ONLY PREFIX
ifneq ($(DEVICE),)
export TREADLE_DEVICE := $(DEVICE)
endif

# $(call configure,PARTS) turns on those of TESTS and BENCHMARKS that it names, and so needs only their packages.
configure = cmake --preset release --log-level=WARNING \
  $(foreach part,TESTS BENCHMARKS,-DTREADLE_BUILD_$(part)=$(if $(filter $(part),$(1)),ON,OFF)) \
  -DTREADLE_WARNINGS_AS_ERRORS=$(if $(filter 1,$(WERROR)),ON,OFF) \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$$(command -v ccache)" >/dev/null
compile = cmake --build $(BUILD) --parallel $(JOBS) --target
opencl = $(if $(filter opencl%,$(TREADLE_DEVICE)),opencl)

.PHONY: all run test bench lint format install clean
.NOTPARALLEL:
.SILENT:

all:
	bash tools/install-packages.sh build
	$(call configure)
	$(compile) treadle

run:
	bash tools/install-packages.sh build $(opencl)
	$(call configure)
	$(compile) coulomb
	$(BUILD)/examples/coulomb $${FILE:+"$$FILE"}

test:
	bash tools/install-packages.sh build test opencl
	$(call configure,TESTS)
	$(compile) all
	ctest --preset release --parallel $(JOBS) $${ONLY:+--tests-regex "$$ONLY"}

bench:
	bash tools/install-packages.sh build bench opencl python
	bash tools/make-venv.sh bench
	$(call configure,BENCHMARKS)
	$(compile) treadle_bench
	$(BUILD)/benchmarks/treadle_bench --python build/venv-bench/bin/python \
	  $${JSON:+--json "$$JSON"} $${ONLY:+--only "$$ONLY"}

lint:
	bash tools/install-packages.sh build test bench format tidy python
	bash tools/make-venv.sh lint
	$(call configure,TESTS BENCHMARKS)
	$(compile) treadle_generated
	build/venv-lint/bin/python tools/lint.py --build $(BUILD) --jobs $(JOBS)

format:
	bash tools/install-packages.sh format python
	bash tools/make-venv.sh lint
	build/venv-lint/bin/python tools/lint.py --format

install: all
	cmake --install $(BUILD) --prefix "$$PREFIX"

clean:
	rm -rf build
