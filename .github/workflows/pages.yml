name: Pages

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
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/motley
            ~/.cargo/registry
          key: site-${{ hashFiles('Cargo.lock', 'xtask/src/tools.rs', 'xtask/package.json') }}
          restore-keys: site-
      - run: rustup update stable
      # The runner has Chrome, Firefox and the databases. xtask installs packages only as root.
      - run: sudo apt-get update
      - run: >-
          sudo apt-get install --yes --no-install-recommends
          libreoffice-calc libreoffice-impress poppler-utils webkit2gtk-driver xvfb
      # Also builds the site into dist/ and runs the browser tests.
      - run: cargo xtask test
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist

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
