PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
TRITON := .venv-triton/.installed
CHECKERS := web/node_modules/.package-lock.json

.PHONY: demo test triton lint docs bundle check-install

demo: $(INSTALLED)
	$(BIN)/platctl demo

test: $(INSTALLED) $(TRITON)
	$(BIN)/pytest -n 2 --dist worksteal

# The stock client of the Open Inference Protocol, apart from platctl's own packages.
triton: $(TRITON)

lint: $(INSTALLED) $(CHECKERS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd web && npx biome ci --error-on-warnings

docs: $(INSTALLED)
	$(BIN)/mkdocs build --strict

# For another machine: make bundle OPTIONS="--for windows --python 3.12"
bundle:
	$(PYTHON) scripts/bundle $(OPTIONS)

check-install:
	$(PYTHON) .ci/check_install.py

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@

$(TRITON): tests/web/triton-requirements.txt
	$(PYTHON) -m venv .venv-triton
	.venv-triton/bin/python -m pip install --no-compile -r $<
	touch $@

$(CHECKERS): web/package-lock.json
	cd web && npm ci --no-audit --no-fund
