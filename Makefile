PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint generate pin

demo: .venv/.runtime  ## Run the daemon with sample judges
	$(BIN)/judge-monitor demo

# More workers than a small machine has cores, since the longest tests mostly wait. One thread
# for NumPy in each, since its spare threads would spin on the cores that the others need.
# Schemathesis is used as a command, and its plugin is slow to load.
test: .venv/.dev  ## Run the tests
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder \
		-p no:schemathesis

lint: .venv/.dev  ## Check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: .venv/.dev  ## Rewrite the files and reference pages that come from the code
	$(BIN)/python -m deploy.generate
	$(BIN)/python -m docs.generate

pin:  ## Move the pinned versions to the newest that pyproject.toml allows; needs uv
	uv pip compile -q --upgrade --no-header --no-annotate --python-version 3.11 --universal \
		--extra postgres pyproject.toml -o requirements.txt
	uv pip compile -q --upgrade --no-header --no-annotate --python-version 3.11 --universal \
		--all-extras --constraints requirements.txt pyproject.toml -o requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable .
	touch $@

.venv/.dev: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt --editable .
	touch $@ .venv/.runtime
