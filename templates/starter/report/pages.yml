# Publishes the report at every push. Once, in the repository's Settings → Pages,
# set the source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "PYTHON"
      - run: pip install -r vendor/requirements.txt -r requirements.txt
      # Scripts and notebooks run with the Python and the libraries that `fitbook add` recorded.
      - if: hashFiles('environment/requirements.txt') != ''
        id: scripts
        uses: actions/setup-python@v7
        with:
          python-version-file: environment/python-version.txt
          update-environment: false
      - if: steps.scripts.outputs.python-path
        run: |
          "${{ steps.scripts.outputs.python-path }}" -m venv "$RUNNER_TEMP/scripts"
          "$RUNNER_TEMP/scripts/bin/python" -m pip install -r environment/requirements.txt
          echo "FITBOOK_PYTHON=$RUNNER_TEMP/scripts" >> "$GITHUB_ENV"
      - id: pages
        uses: actions/configure-pages@v6
      - run: fitbook build
        env:
          FITBOOK_BASE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
