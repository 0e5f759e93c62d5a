PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark

demo: .venv/.main
	$(BIN)/endorsum summarize examples/events.jsonl out/demo --overwrite

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make benchmark EVENTS=events.jsonl
benchmark: .venv/.benchmarks
	$(BIN)/python -m benchmarks.speed $(EVENTS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.main: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev .venv/.benchmarks: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
