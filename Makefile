PYTHON ?= $(shell python3.11 -V >/dev/null 2>&1 && echo python3.11 || echo python3)
BIN := .venv/bin
PORT := 8000
WORKERS := 2
# By file, so that a file's shared fixtures are built once.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n $(WORKERS) --dist loadfile

# PyPI's torch for Linux brings several GB of CUDA, so without a GPU take PyTorch's CPU build.
# `TORCH_INDEX=` turns this off, and so does PIP_FIND_LINKS, which names wheels of your own.
ifeq ($(shell uname -s)$(shell command -v nvidia-smi)$(PIP_FIND_LINKS),Linux)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
endif

# Named for what the files hold, not when they were touched, so that a checkout reinstalls nothing.
INSTALLED := .venv/installed-$(firstword $(shell cat pyproject.toml constraints.txt | cksum))

.PHONY: help install demo test test-services test-outside lint lock

help:
	@echo "make install install into .venv"
	@echo "make demo    install into .venv and serve sample calls (PORT=$(PORT))"
	@echo "make test    run the tests"
	@echo "make test-services   run those that use the database on PostgreSQL and Redis"
	@echo "make test-outside    try real mail, S3, Redis, sign-on and chat servers, and Firefox"
	@echo "make lint    check style, types, import layers and migrations"
	@echo "make lock    rewrite constraints.txt after a change of dependencies"

install: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/callqa demo --port $(PORT)

test: $(INSTALLED)
	$(PYTEST) -m "not services"

test-services: $(INSTALLED)
	.ci/with-services env $(PYTEST) -m "services or database"

test-outside: $(INSTALLED)
	$(BIN)/pytest -rs tests/outside

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/callqa makemigrations --check --dry-run --settings tests.settings

lock: | $(BIN)/pip
	$(BIN)/python .ci/lock.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("CallQA needs Python 3.11. Name it with PYTHON=/path/to/python3.11")'
	$(PYTHON) -m venv .venv

$(INSTALLED): | $(BIN)/pip
ifneq ($(TORCH_INDEX),)
	$(BIN)/pip install --no-deps --index-url $(TORCH_INDEX) --constraint constraints.txt torch \
		|| { echo "Could not get torch from $(TORCH_INDEX). Add TORCH_INDEX= to take it from PyPI."; exit 1; }
endif
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@rm -f .venv/installed-* && touch $@
