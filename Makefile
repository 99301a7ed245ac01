PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The release that the tests are run with. The package itself accepts a wider range.
TORCH ?= torch==2.13.0

# The Python for test-newest.
NEWEST ?= $(PYTHON)
# A whole run, and each library that reads, fits or saves.
QUICK := tests/runs/test_whole_runs.py::test_a_run_prints_no_warning tests/runs/test_model_file.py \
	tests/models/test_baselines.py tests/sources/test_documents.py tests/text/test_measures.py \
	tests/research/test_regression.py tests/research/test_tables.py tests/runs/test_layers.py

.PHONY: run test test-lowest test-newest

run: $(VENV)/.run-ready
	$(BIN)/kedro run --pipeline=cascade

test: $(VENV)/.test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

test-lowest: $(VENV)/.test-ready
	$(call quick,$(VENV)/lowest,$(PYTHON),lowest-direct)

test-newest: $(VENV)/.test-ready
	$(call quick,$(VENV)/newest,$(NEWEST),highest)

# The quick set in a fresh environment: its folder, its Python, and which versions to take.
define quick
	$(BIN)/uv venv --quiet --clear --python $(2) $(1)
	$(BIN)/uv pip install --quiet --python $(1) --resolution $(3) --editable .
	$(BIN)/uv pip install --quiet --python $(1) hypothesis openpyxl pytest
	$(1)/bin/python -m pytest --quiet $(QUICK)
endef

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run-ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.test-ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable ".[dev,torch,optuna,dask]"
	touch $@
