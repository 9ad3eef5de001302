PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

# Or every process of the tests would compile the libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all test-tools pytest lint docs constraints

demo: $(VENV)/installed
	$(BIN)/stillhere demo

test:
	@$(MAKE) --no-print-directory --jobs 2 lint pytest MARKS="not world and not thorough" WORKERS=2
	@echo 'The tests marked world or thorough were left out. `make test-all` runs them too.'

# A third worker keeps two cores busy while another waits for a server.
test-all: test-tools
	@$(MAKE) --no-print-directory --jobs 2 lint pytest MARKS= WORKERS=3

test-tools: $(VENV)/installed-dev $(VENV)/duckdb-1.1 $(VENV)/dbt/bin/dbt $(VENV)/oidc/bin/oidc-provider-mock

# tests/conftest.py makes the groups, and puts them in order.
pytest: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 POLARS_MAX_THREADS=1 $(BIN)/pytest -m "$(MARKS)" --durations 25 \
		--numprocesses $(WORKERS) --dist loadgroup --no-loadscope-reorder

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the manual's generated pages: the commands, the settings and the data dictionary.
docs: $(VENV)/installed
	$(BIN)/python -m docs.generate

# Pins today's newest version of every dependency, for all platforms and Pythons.
constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --all-extras --upgrade \
		--python-version 3.11 pyproject.toml --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(VENV)/installed: $(BIN)/uv pyproject.toml constraints.txt
	$(INSTALL) --compile-bytecode --constraint constraints.txt --editable .
	@touch $@

$(VENV)/installed-dev: $(BIN)/uv pyproject.toml constraints.txt
	$(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@

# The oldest client that must be able to read the published file. It has no build for newer Pythons.
$(VENV)/duckdb-1.1: $(BIN)/uv
	-$(INSTALL) --only-binary :all: --target $@ duckdb==1.1.3

# dbt pins many libraries, so it gets its own environment. From 1.12 it cannot be installed from PyPI alone.
$(VENV)/dbt/bin/dbt: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)/dbt
	-$(BIN)/uv pip install --quiet --python $(VENV)/dbt/bin/python 'dbt-core>=1.10.5,<1.12' dbt-duckdb

# The provider that the tests sign in with. Its last version for Python 3.11 needs an older Authlib.
$(VENV)/oidc/bin/oidc-provider-mock: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)/oidc
	$(BIN)/uv pip install --quiet --python $(VENV)/oidc/bin/python oidc-provider-mock==0.3.4 'authlib<1.7'
