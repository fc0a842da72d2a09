PYTHON ?= python3
BIN := .venv/bin
# Further arguments, as in: make quickstart ARGS="--db shop.sqlite"
ARGS ?=
BRIDGES := gem,scienceworld,textarena

.PHONY: setup bridges quickstart test lint bench

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt envs/examples/pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one with PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[train,parquet,postgres,web,miniwob,docker,dev]" --editable envs/examples
	touch $@

# The bridges' packages are large and few users need them, so `setup` leaves them out.
bridges: .venv/bridges-installed

.venv/bridges-installed: .venv/installed
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[$(BRIDGES)]"
	touch $@

quickstart: setup
	$(BIN)/gym-agents quickstart $(ARGS)

# Each worker gets one thread, since torch's threads slow to a crawl when they share cores.
test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python benchmarks/world_speed.py
	$(BIN)/python benchmarks/thousand_worlds.py
	$(BIN)/python benchmarks/puzzle_speed.py
	$(BIN)/python benchmarks/negotiation_speed.py
	$(BIN)/python benchmarks/shop_speed.py
	$(BIN)/python benchmarks/browser_speed.py
	$(BIN)/python benchmarks/sandbox_speed.py
	$(BIN)/python benchmarks/swe_reset.py
	$(BIN)/python benchmarks/update_speed.py
	$(BIN)/python benchmarks/sampling_speed.py
