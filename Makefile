PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench screenshots

demo: .venv/.run
	$(BIN)/mxbrowse --demo

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -q -rs -n auto

bench: .venv/.dev
	$(BIN)/python tests/tools/bench.py $(ARGS)

screenshots: .venv/.screenshots
	$(BIN)/python tests/tools/screenshots.py
	$(BIN)/python tests/tools/html_screenshot.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.dev .venv/.screenshots: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
