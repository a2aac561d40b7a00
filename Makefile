PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.installed
	$(BIN)/bloomwheel serve

test: .venv/.installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check components/templates
	@# djlint leaves long expressions and prose as they are, so list any line over 160 characters.
	! grep -rnE '.{161}' components/templates
	$(BIN)/mypy --num-workers 2
	$(BIN)/lint-imports --no-cache

bench: .venv/.installed-dev .venv-peer/.installed
	$(BIN)/python -m benchmarks

.venv/.installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

.venv-peer/.installed: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet --requirement $<
	touch $@
