# Needs only Python 3.14+ and make: uv is installed into .tools, and everything else into .venv.
# It runs on the Python in .python-version, which uv fetches if it is missing. `make lint` also needs Node.js 26.
PYTHON ?= python3
PORT ?= 8000
UV := .tools/bin/uv
RUN := $(UV) run --frozen

.PHONY: run demo test lint

run: $(UV)
	$(RUN) --no-dev countersign serve --port $(PORT)

demo: $(UV)
	$(RUN) --no-dev countersign demo --fill

test: $(UV)
	$(RUN) pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	npx --yes @biomejs/biome@2.6.13 lint --error-on-warnings app/console

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check uv
