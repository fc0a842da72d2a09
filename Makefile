PYTHON ?= python3
BIN := .venv/bin
# Further arguments, as in: make quickstart ARGS="--db shop.sqlite"
ARGS ?=
BRIDGES := gem,scienceworld,textarena,ray,skyrl,trl

.PHONY: setup bridges quickstart test test-long test-slow test-gpu lint bench

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt envs/examples/pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one with PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[train,parquet,postgres,web,miniwob,docker,mcp,dev]" --editable envs/examples
	touch $@

# The packages of other gyms and trainers are large, and few users need them all, so `setup` leaves them out.
bridges: .venv/bridges-installed

.venv/bridges-installed: .venv/installed
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[$(BRIDGES)]"
	touch $@

quickstart: setup
	$(BIN)/gym-agents quickstart $(ARGS)

# Each worker gets one thread, since torch's threads slow to a crawl when they share cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test: setup
	$(PYTEST) $(ARGS)

# The rest of what CI runs.
test-long: bridges
	$(PYTEST) -m 'long and not slow' $(ARGS)

# What is too slow for CI. Some of these tests install large packages under .peers on their first run.
test-slow: bridges
	OMP_NUM_THREADS=1 $(BIN)/pytest -m slow $(ARGS)

test-gpu: bridges
	@$(BIN)/python -c 'import sys, torch; sys.exit(not torch.cuda.is_available() and "torch finds no CUDA GPU.")'
	$(BIN)/pytest -m gpu tests/gpu $(ARGS)

lint: bridges
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# With ALFWORLD_GAMES=FOLDER, it also compares with alfworld.
bench: bridges
	$(BIN)/python benchmarks/startup_speed.py
	$(BIN)/python benchmarks/world_speed.py
	$(BIN)/python benchmarks/thousand_worlds.py
	$(BIN)/python benchmarks/household_speed.py $(ALFWORLD_GAMES)
	$(BIN)/python benchmarks/puzzle_speed.py
	$(BIN)/python benchmarks/search_speed.py
	$(BIN)/python benchmarks/negotiation_speed.py
	$(BIN)/python benchmarks/shop_speed.py
	$(BIN)/python benchmarks/browser_speed.py
	$(BIN)/python benchmarks/browser_memory.py
	$(BIN)/python benchmarks/sandbox_speed.py
	$(BIN)/python benchmarks/swe_reset.py
	$(BIN)/python benchmarks/update_speed.py
	$(BIN)/python benchmarks/sampling_speed.py
	$(BIN)/python benchmarks/advantage_speed.py
	$(BIN)/python benchmarks/trl_iteration.py
	$(BIN)/python benchmarks/serve_speed.py
	$(BIN)/python benchmarks/runner_speed.py
	$(BIN)/python benchmarks/report_speed.py
	$(BIN)/python benchmarks/lesson_speed.py
