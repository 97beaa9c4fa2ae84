name: ptxtool gate
description: Fail a pull request that breaks, alters or bloats a GPU kernel. It needs no GPU and no CUDA toolkit.
branding:
  icon: cpu
  color: green

inputs:
  paths:
    description: The files and folders of PTX, LLVM IR, Go kernels and recorded launches, one on each line.
    required: true
  baseline:
    description: The file that "ptxtool gate --update" wrote.
    default: ptx.baseline
  arch:
    description: The target that LLVM IR and Go are compiled for.
    default: sm_80
  timeout:
    description: The time limit of each recorded launch.
    default: 30s
  flags:
    description: More flags for the gate, such as --fast-math or --ignore=CODE, one on each line.
    default: ""
  sarif:
    description: If set, the file to write a SARIF report to.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build ptxtool
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/ptxtool" ./cmd/ptxtool
    - name: Gate
      shell: bash
      # Inputs pass through the environment, so that the shell never parses them.
      env:
        PATHS: ${{ inputs.paths }}
        BASELINE: ${{ inputs.baseline }}
        ARCH: ${{ inputs.arch }}
        TIMEOUT: ${{ inputs.timeout }}
        FLAGS: ${{ inputs.flags }}
        SARIF: ${{ inputs.sarif }}
      run: |
        flags=() paths=()
        while IFS= read -r flag; do
          if [ -n "$flag" ]; then flags+=("$flag"); fi
        done <<<"$FLAGS"
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<<"$PATHS"
        "$RUNNER_TEMP/ptxtool" gate --baseline="$BASELINE" --arch="$ARCH" --timeout="$TIMEOUT" --format=github \
          --report="markdown=$GITHUB_STEP_SUMMARY" ${SARIF:+"--report=sarif=$SARIF"} "${flags[@]}" -- "${paths[@]}"
