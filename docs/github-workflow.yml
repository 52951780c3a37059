on:
  push: { branches: [main] }
  pull_request: { types: [opened, reopened, synchronize, closed] }
permissions: { contents: write, pull-requests: write }
concurrency: docs-${{ github.event.number || github.ref }}
jobs:
  docs:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: OWNER/sphinx-copyfrom@main
        with: { install: ". -r docs/requirements.txt" }
