# Each target does its own set-up. All share one build tree, so the library is compiled once.
#
#   make run      [FILE=atoms.pqr] [DEVICE=cpu]          the example
#   make python                                          .venv, with the package of this checkout
#   make test     [ONLY=regex] [ALL=1]                   the tests, on every backend; ALL=1 adds the slow ones
#   make sanitize [ONLY=regex] [ALL=1]                   the C++ tests under sanitizers, in build trees of their own
#   make seeds    [SEEDS=10] [FIRST=1] [ONLY=regex]      the tiled kernels on sim, in the orders of many seeds
#   make bench    [DEVICE=cpu] [JSON=file] [ONLY=regex]  Treadle against its peers
#   make scaling  [DEVICE=cpu] [RANKS=n] [ONLY=regex]    weak scaling over MPI ranks on this machine
#   make fuzz     [ONLY=regex] [DURATION=600]            libFuzzer on each parser, for that many seconds
#   make lint, make format
#   make wheel                                           a wheel in dist/
#   make install  [PREFIX=/usr/local]                    the library, its headers and the treadle command
#   make clean
#
# WERROR=1 makes warnings errors, and JOBS limits the number of processes.

BUILD := build/release
JOBS ?= $(shell nproc)
RANKS ?= $(JOBS)
PREFIX ?= /usr/local
SEEDS ?= 10
FIRST ?= 1
DURATION ?= 600

# These reach the recipes through the environment, so that neither make nor a shell expands what they hold.
override FILE := $(value FILE)
override DEVICE := $(value DEVICE)
override JSON := $(value JSON)
override ONLY := $(value ONLY)
override PREFIX := $(value PREFIX)
export FILE DEVICE JSON ONLY PREFIX RANKS SEEDS FIRST DURATION
ifneq ($(DEVICE),)
export TREADLE_DEVICE := $(DEVICE)
endif
ifeq ($(ALL),1)
export TREADLE_TEST_ALL := 1
endif

# $(call configure,PARTS) turns on those of TESTS, BENCHMARKS and PYTHON that it names, and so needs only their packages.
configure = cmake --preset release --log-level=WARNING --no-warn-unused-cli \
  $(foreach part,TESTS BENCHMARKS PYTHON,-DTREADLE_BUILD_$(part)=$(if $(filter $(part),$(1)),ON,OFF)) \
  -DTREADLE_WARNINGS_AS_ERRORS=$(if $(filter 1,$(WERROR)),ON,OFF) \
  -DPython_EXECUTABLE:FILEPATH="$$PWD/.venv/bin/python" \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$$(command -v ccache)" >/dev/null
compile = cmake --build $(BUILD) --parallel $(JOBS) --target
opencl = $(if $(filter opencl%,$(TREADLE_DEVICE)),opencl)

.DEFAULT_GOAL := all
.PHONY: all nvrtc run python test sanitize seeds bench scaling fuzz lint format wheel install clean
.NOTPARALLEL:
.SILENT:

# NVIDIA's driver comes without its compiler. If no toolkit has that either, it goes into .venv, where the library looks.
ifeq ($(filter-out cuda%,$(TREADLE_DEVICE))$(shell bash tools/lacks-nvrtc.sh && echo lacking),lacking)
export VIRTUAL_ENV := $(CURDIR)/.venv
run python test bench scaling: nvrtc
endif

all:
	bash tools/install-packages.sh build
	$(call configure)
	$(compile) all

nvrtc:
	bash tools/install-packages.sh venv
	bash tools/make-venv.sh cuda

run:
	bash tools/install-packages.sh build $(opencl)
	$(call configure)
	$(compile) coulomb
	$(BUILD)/examples/coulomb $${FILE:+"$$FILE"}

python:
	bash tools/install-packages.sh build venv python
	bash tools/make-venv.sh python
	$(call configure,PYTHON)
	$(compile) treadle_python
	.venv/bin/python -m compileall -q python/treadle
	echo "Treadle is ready in .venv. To use it: source .venv/bin/activate"

test:
	bash tools/install-packages.sh build test opencl mpi venv python
	bash tools/make-venv.sh python test
	$(call configure,TESTS PYTHON)
	$(compile) all
	ctest --preset release --parallel $(JOBS) $${ONLY:+--tests-regex "$$ONLY"}

sanitize:
	bash tools/install-packages.sh build test opencl sanitize
	for preset in tsan asan; do \
	  cmake --preset $$preset --log-level=WARNING >/dev/null && cmake --build --preset $$preset --parallel $(JOBS) || exit; \
	done
	ctest --preset tsan
	ctest --preset asan --parallel $(JOBS) $${ONLY:+--tests-regex "$$ONLY"}

seeds:
	bash tools/install-packages.sh build test
	$(call configure,TESTS)
	$(compile) all
	for seed in $$(seq "$$FIRST" $$((FIRST + SEEDS - 1))); do \
	  echo "TREADLE_SIM_SEED=$$seed"; \
	  TREADLE_SIM_SEED=$$seed ctest --preset seeds --parallel $(JOBS) $${ONLY:+--tests-regex "$$ONLY"} || exit; \
	done

bench:
	bash tools/install-packages.sh build bench opencl venv python
	bash tools/make-venv.sh python bench
	$(call configure,BENCHMARKS PYTHON)
	$(compile) treadle_bench treadle_python
	$(BUILD)/benchmarks/treadle_bench --python .venv/bin/python $${JSON:+--json "$$JSON"} $${ONLY:+--only "$$ONLY"}

scaling:
	bash tools/install-packages.sh build mpi bench scaling $(opencl)
	$(call configure,BENCHMARKS)
	$(compile) treadle_scaling
	bash tools/on-ranks.sh "$$RANKS" $(BUILD)/benchmarks/treadle_scaling "$$ONLY"

# The instrumented library needs a tree of its own.
fuzz:
	bash tools/install-packages.sh build test fuzz
	cmake --preset debug -B build/fuzz --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ -DTREADLE_BUILD_FUZZER=ON \
	  -DTREADLE_MPI=OFF >/dev/null
	cmake --build build/fuzz --parallel $(JOBS) --target treadle_fuzz
	bash tools/fuzz.sh build/fuzz "$$DURATION" "$$ONLY"

# mypy reads the stubs that the build makes.
lint:
	bash tools/install-packages.sh build test mpi bench scaling format tidy venv python
	bash tools/make-venv.sh python lint
	$(call configure,TESTS BENCHMARKS PYTHON)
	$(compile) treadle_python
	.venv/bin/python tools/lint.py --build $(BUILD) --jobs $(JOBS)

format:
	bash tools/install-packages.sh format venv
	bash tools/make-venv.sh lint
	.venv/bin/python tools/lint.py --format

wheel:
	bash tools/install-packages.sh build venv python
	bash tools/make-venv.sh
	.venv/bin/python -m pip wheel --disable-pip-version-check --no-deps --wheel-dir dist .

install: all
	cmake --install $(BUILD) --prefix "$$PREFIX"

clean:
	rm -rf build dist python/treadle/_core.*
