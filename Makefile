PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

ifneq ($(shell uname -sm),Linux x86_64)
$(error sycl_widgets needs x86-64 Linux, the only platform that it has a SYCL runtime for)
endif

COMMA := ,
BUILD_INPUTS := pyproject.toml CMakeLists.txt $(shell find src_native jupyter-config labextension -type f)
GPU := $(wildcard /dev/nvidiactl /usr/lib/wsl/lib/libcuda.so.1)
GPU_EXTRA := $(if $(GPU),$(COMMA)cuda)
# A file stays in one process, as a notebook's cells and a module's compiles depend on that.
# Tests of a GPU have it to themselves, as they stall it and crash it on purpose.
PARALLEL := $(if $(GPU),,--numprocesses auto --maxprocesses 4 --dist loadfile)

.PHONY: lab test lint bench check-packages clean

lab: $(VENV)/.has-lab
	"$(BIN)/sycl-widgets" lab $(ARGS)

test: $(VENV)/.has-test $(if $(GPU),$(VENV)/.gpu-libraries)
	"$(BIN)/pytest" $(PARALLEL) $(ARGS)

lint: $(VENV)/.has-test
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/cython-lint" src_native/*.pyx src_native/*/*.pyx src_native/*.pxd
	"$(BIN)/mypy"
	"$(BIN)/python" scripts/check_imports.py

bench: $(VENV)/.has-bench
	"$(BIN)/python" -m benchmarks $(ARGS)

check-packages: $(VENV)/.has-test
	"$(BIN)/python" scripts/check_packages.py $(ARGS)

clean:
	rm -rf build dist "$(VENV)"

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sycl_widgets needs Python 3.11 or later: name one, as in make PYTHON=python3.12")'
	$(PYTHON) -m venv "$(VENV)" || { rm -f "$@"; exit 1; }

$(VENV)/.gpu-libraries: pyproject.toml | $(VENV)/.has-test
	extra=$$("$(BIN)/python" scripts/gpu_extra.py) && "$(BIN)/python" -m pip install --editable ".[test,$$extra]"
	touch "$@"

# Each stamp is named for an extra in pyproject.toml.
$(VENV)/.has-%: $(BUILD_INPUTS) | $(VENV)/pyvenv.cfg
	"$(BIN)/python" -m pip install --editable ".[$*$(GPU_EXTRA)]"
	touch "$@"
