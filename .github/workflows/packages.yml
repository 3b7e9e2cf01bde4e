name: Packages

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  CARGO_TARGET_DIR: ${{ github.workspace }}/target

jobs:
  linux:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: paddock-linux
          path: target/release/*.deb
          if-no-files-found: error

  other:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: macos-latest, bundle: dmg, command: paddock }
          - { system: windows-latest, bundle: nsis, command: paddock.exe }
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup default 1.95
      - run: npm ci --prefix ui && npm run --prefix ui build
      - run: cargo build --release --locked --package paddock-cli
      - run: npx --yes @tauri-apps/cli@2 build --bundles ${{ matrix.bundle }} -- --locked
      - uses: actions/upload-artifact@v4
        with:
          name: paddock-${{ matrix.system }}
          path: |
            target/release/bundle/${{ matrix.bundle }}/*
            target/release/${{ matrix.command }}
          if-no-files-found: error
