name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, platform: linux-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, platform: linux-arm64 }
          - { runner: macos-15, target: aarch64-apple-darwin, platform: darwin-arm64 }
          - { runner: macos-15, target: x86_64-apple-darwin, platform: darwin-x64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, platform: win32-x64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      # The binary must start on a Windows that has no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: cargo test --locked --target-dir "$RUNNER_TEMP/tests"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --locked --out wheels
      - name: Pack the binary that the wheel holds
        run: |
          mkdir dist packed
          cp wheels/*.whl dist
          cp README.md LICENSE-* packed
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/mcpwhy.exe" packed
            7z a "dist/mcpwhy-$TARGET.zip" ./packed/*
          else
            cp "target/$TARGET/release/mcpwhy" packed
            tar -czf "dist/mcpwhy-$TARGET.tar.gz" -C packed .
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.target }}
          path: dist
      - uses: actions/upload-artifact@v7
        with:
          name: binary-${{ matrix.platform }}
          path: packed/mcpwhy*

  package:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: binary-*
      - run: npm install --global --ignore-scripts @anthropic-ai/mcpb@2.1.2
      - name: Build the npm packages, the plugin and the extension
        run: |
          binaries=()
          for file in binary-*/mcpwhy*; do
            folder=$(dirname "$file")
            binaries+=("${folder#binary-}=$file")
          done
          packaging/build.cjs dist "${binaries[@]}"
      - uses: actions/upload-artifact@v7
        with:
          name: dist-packages
          path: dist

  publish-to-npm:
    if: startsWith(github.ref, 'refs/tags/') && vars.PUBLISH_TO_NPM == 'true'
    needs: package
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist-packages
      - name: Publish the platforms' packages, and then the one that needs them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in mcpwhy-[a-z]*.tgz mcpwhy-[0-9]*.tgz; do
            npm publish "./$tarball"
          done

  draft:
    if: startsWith(github.ref, 'refs/tags/')
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum mcpwhy-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." ./*
