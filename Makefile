PYTHON ?= python3
BIN := .venv/bin
CONDA := $(firstword $(shell command -v micromamba; command -v mamba; command -v conda; true))

.PHONY: demo test faults lint benchmark

demo: .venv/.main
	$(BIN)/endorsum summarize examples/events.jsonl out/demo --overwrite

# Threads that spin while they wait would starve the other test process.
test: .venv/.dev $(BIN)/weed
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses 2 --dist loadfile

faults: .venv/.dev $(BIN)/weed
	$(BIN)/pytest tests/faults tests/training -m "thorough or not thorough"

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

# SeaweedFS is the tests' S3 server. Without it on PATH, or a conda to install it, those tests are skipped.
$(BIN)/weed: | $(BIN)/python
ifneq ($(CONDA),)
	$(CONDA) create --quiet --yes --prefix $(CURDIR)/.venv/seaweedfs --override-channels --channel conda-forge seaweedfs
	ln -sf ../seaweedfs/bin/weed $@
endif

.venv/.main: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev .venv/.benchmarks: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
