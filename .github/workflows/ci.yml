name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run
  # Linux runs everything. These run the demo, and the tests of what differs by system: files, processes and
  # the network.
  other-systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    env:
      CCAUDIT_OFFLINE: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install -c constraints.txt ".[test]"
      - run: ccaudit demo "${{ runner.temp }}/demo"
      - run: >-
          pytest -n auto tests/formats tests/ccaudit_core/files tests/ccaudit_core/net tests/ccaudit_core/ledger
          tests/collect/crawl tests/collect/rebuild tests/collect/run/test_replacing.py
