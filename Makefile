# Each target sets up what it needs in .venv. PYTHON picks the interpreter of a new one.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
LOWEST := .venv-lowest
INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: help demo test quick lowest peers lint docs

help:
	@echo "make demo   train and evaluate a classifier on real text, with no data to download"
	@echo "make test   run all the tests"
	@echo "make quick  run those that are not marked slow, in about a minute"
	@echo "make lowest run the quick tests at the lowest versions that pyproject.toml allows"
	@echo "make peers  add fastText, gensim and KenLM, for the tests that compare with them"
	@echo "make lint   check style, formatting, types and import layers"
	@echo "make docs   build the manual as a site, in site/"

demo: $(VENV)/.base-installed
	$(BIN)/ownwords demo

# Two test processes share the cores, so the idle threads of PyTorch and BLAS must sleep, not spin.
PYTEST := OMP_WAIT_POLICY=PASSIVE OPENBLAS_THREAD_TIMEOUT=4 \
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test: $(VENV)/.dev-installed
	$(PYTEST)

quick: $(VENV)/.dev-installed
	$(PYTEST) -m "not slow"

# A cache of its own, because two releases of Numba would overwrite each other's kernels.
lowest: $(LOWEST)/.installed
	NUMBA_CACHE_DIR="$(CURDIR)/$(LOWEST)/kernels" $(LOWEST)/bin/pytest -m "not slow"

peers: $(VENV)/.peers-installed

lint: $(VENV)/.dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.dev-installed
	$(BIN)/mkdocs build --strict

# Keyed on pip, which comes last, so that a half-made environment is made again.
$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python $(INSTALL) --editable .
	@touch $@

$(VENV)/.dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python $(INSTALL) --no-compile --editable ".[dev]"
	@touch $@ $(VENV)/.base-installed

$(VENV)/.peers-installed: $(VENV)/.dev-installed
	$(BIN)/python $(INSTALL) --no-compile --editable ".[peers]"
	@touch $@

# Without PyTorch, whose extra needs later tokenizers and huggingface-hub than the rest does.
$(LOWEST)/.installed: pyproject.toml tools/lowest.py
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python tools/lowest.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python $(INSTALL) --no-compile --constraint $(LOWEST)/constraints.txt --editable ".[test]"
	@touch $@
