PYTHON ?= python3
BIN := .venv/bin
export ORT_DISABLE_TELEMETRY := 1
# cython-lint finds pycodestyle on the path.
lint: export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: demo install starter test speed lint types clean

install: .venv/installed

.venv/installed: pyproject.toml setup.py $(wildcard native/*.pyx native/*.pxi native/*.h)
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[training,dev]"
	touch $@

demo: install
	$(BIN)/hemlight demo

# One thread for each process. Whole files go to one process, so that their fixtures are made once.
test: install
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist loadfile

speed: install
	$(BIN)/python -m pip install --quiet --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks.speed

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint native

# mypy cannot follow setup.py's folder mapping, so it checks a copy laid out as installed.
types: install
	rm -rf build/types && mkdir -p build/types
	cp -R edge build/types/hemlight && cp -R native training build/types/hemlight
	MYPYPATH=build/types $(BIN)/mypy build/types/hemlight

# DATA is the folder of public data sets that docs/accuracy.md lists.
DATA ?= ../shared/data
starter: install
	rm -rf build/pretrained.json build/folds
	$(BIN)/python -m hemlight.training.garment.starter $(DATA)

clean:
	rm -rf .venv build native/*.so *.egg-info
