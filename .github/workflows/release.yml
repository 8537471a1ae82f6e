name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  BASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}

defaults:
  run:
    shell: bash

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  archives:
    needs: checks
    strategy:
      matrix:
        os: [macos-latest, macos-15-intel, ubuntu-24.04-arm, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - if: runner.os == 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'Linux'
        run: pip install cargo-zigbuild ziglang==0.15.2
      - run: .ci/release "$BASE_URL"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip

  # This comes last, since the krew manifest lists every archive.
  linux:
    needs: archives
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: target/dist
          merge-multiple: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install cargo-zigbuild ziglang==0.15.2
      - run: .ci/release "$BASE_URL"
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes target/dist/*
        env:
          GH_TOKEN: ${{ github.token }}
