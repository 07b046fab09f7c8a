PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
SCRIPTS := node_modules/.installed
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm
RELEASED := classroom/release/.released
PORT ?= 8000

.PHONY: all release site pdf demo serve test test-slow lint audit bench clean

all: site pdf demo
	@echo "The site is in _build/html. To read it, run: make serve"

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/pip install --quiet --constraint constraints.txt --group dev --editable ".[neural,grade,book]"
	touch $@

# Node comes from PyPI. The wheel is the NumPy that readers' browsers run, built for Pyodide.
$(SCRIPTS): package-lock.json | $(INSTALLED)
	$(NPM) ci --loglevel error
	$(BIN)/pip download --quiet --no-deps --only-binary :all: --dest node_modules/.wheels \
		--platform pyemscripten_2026_0_wasm32 --python-version 3.14 numpy==2.6.0
	touch $@

release: $(INSTALLED)
	$(BIN)/probbook release
	touch $(RELEASED)

# The released files count too: one that staff had answered in place must not be published.
$(RELEASED): $(INSTALLED) nbgrader_config.py _config.yml $(wildcard classroom/release) \
		$(wildcard classroom/release/*/*.ipynb) \
		$(shell find solutions autograder src -type f ! -name '*.pyc' ! -path '* *')
	$(MAKE) release

site: $(RELEASED) $(SCRIPTS)
	$(BIN)/jupyter-book build . --warningiserror --nitpick --keep-going

# Without Chromium this leaves the site as it is, with no PDF.
pdf: site
	$(BIN)/python -m booktools.pdf

demo: $(INSTALLED)
	$(BIN)/probbook demo --output _build/demo

serve: site
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

lint: $(INSTALLED) $(SCRIPTS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(NPM) run --silent lint
	$(BIN)/lint-imports

test: lint pdf
	$(BIN)/pytest --numprocesses auto
	$(BIN)/probbook audit
	$(BIN)/python -m booktools.practice

test-slow: site
	$(BIN)/pytest --numprocesses auto -m slow

audit: site
	$(BIN)/probbook audit --mutants
	$(BIN)/python -m booktools.replay

bench: $(INSTALLED) $(SCRIPTS)
	$(BIN)/python -m benchmarks

# classroom/ holds real submissions and marks, and is never removed here.
clean:
	rm -rf _build dist
