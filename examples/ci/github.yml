# Copy to .github/workflows/kernels.yml.
name: Kernels
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: make kernels # whatever makes your compiler write its PTX
      - uses: ptxtool/ptxtool@main
        with:
          baseline: ptx.baseline
          paths: |
            build/ptx
            tests/launches
