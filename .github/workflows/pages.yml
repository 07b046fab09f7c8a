name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-24.04 # has Chrome and libseccomp
    timeout-minutes: 45
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - id: pages
        uses: actions/configure-pages@v6
      - name: Check that _config.yml has the site's address
        env:
          ADDRESS: ${{ steps.pages.outputs.base_url }}
        run: |
          configured=$(yq .html.baseurl _config.yml)
          if [ "${configured%/}" != "${ADDRESS%/}" ]; then
            echo "::error file=_config.yml::Set html.baseurl to ${ADDRESS%/}/"
            exit 1
          fi
      - run: make pdf
      - name: Check that the site holds no solution
        run: .venv/bin/pytest tests/book/test_privacy.py
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
