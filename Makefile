PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST := $(VENV)/lowest

# A whole run, and each library that reads, fits or saves.
QUICK := tests/runs/test_whole_runs.py::test_a_run_prints_no_warning tests/runs/test_model_file.py \
	tests/models/test_baselines.py tests/sources/test_documents.py tests/text/test_measures.py \
	tests/research/test_regression.py tests/research/test_tables.py tests/runs/test_layers.py

.PHONY: run test test-lowest

run: $(VENV)/.run-ready
	$(BIN)/kedro run --pipeline=cascade

test: $(VENV)/.test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

test-lowest: $(VENV)/.test-ready
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python $(LOWEST) hypothesis openpyxl pytest
	$(LOWEST)/bin/python -m pytest --quiet $(QUICK)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run-ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.test-ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev,torch,optuna,dask]"
	touch $@
