BIN := .venv/bin
INSTALLED := .venv/installed
IDENTIFY := -Ic 'import pip, sys; print(sys.base_prefix, sys.version_info[:2])' 2>/dev/null
IN_USE := $(shell test -e $(INSTALLED) && $(BIN)/python $(IDENTIFY))
# A finished .venv keeps its Python until another is named, as in: make PYTHON=python3.13
PYTHON ?= $(if $(IN_USE),$(BIN)/python,python3)
ifneq ($(IN_USE),$(shell $(PYTHON) $(IDENTIFY) || echo none))
.PHONY: $(INSTALLED)
endif
LOWEST := _build/lowest
SCRIPTS := node_modules/.installed
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm
RELEASED := classroom/release/.released
PORT ?= 8000

.PHONY: all release site pdf demo serve test test-slow lint audit lowest bench clean

all: site pdf demo
	@echo "The site is in _build/html. To read it, run: make serve"

$(INSTALLED): pyproject.toml constraints.txt
	@command -v $(PYTHON) >/dev/null || { \
		echo "probbook: $(PYTHON) is missing. On Debian or Ubuntu, run: sudo apt install python3-venv"; \
		echo "Name another Python with: make PYTHON=python3.13"; exit 1; } >&2
	$(PYTHON) -I booktools/install.py .venv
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
	$(BIN)/python -m booktools.practice

test-slow: site
	$(BIN)/pytest --numprocesses auto -m slow

audit: site
	$(BIN)/probbook audit --mutants
	$(BIN)/python -m booktools.replay

# The quick tests, on the lowest version of each library that pyproject.toml allows. Use Python 3.11.
lowest: $(SCRIPTS)
	$(PYTHON) -I booktools/install.py --lowest $(LOWEST)
	$(LOWEST)/bin/pytest --numprocesses auto tests/library tests/grader

bench: $(INSTALLED) $(SCRIPTS)
	$(BIN)/python -m benchmarks

# classroom/ holds real submissions and marks, and is never removed here.
clean:
	rm -rf _build dist
