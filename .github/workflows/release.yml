name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Install the tools
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends gcc-arm-none-eabi gcc-riscv64-unknown-elf
          scripts/dist --targets out/kernlet | xargs rustup target add
      - name: Build the release and the wheel
        run: |
          grep -qx "#define KL_VERSION \"${GITHUB_REF_NAME#v}\"" include/kernlet.h
          scripts/dist out/kernlet --wheel out --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          cd out && zip -qr "kernlet-$GITHUB_REF_NAME.zip" kernlet
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes out/*.zip out/*.whl
