- id: ptxtool-verify
  name: ptxtool verify
  description: Find the errors and the likely faults in the PTX files that changed.
  entry: ptxtool verify --strict
  language: golang
  files: \.ptx$

- id: ptxtool-fmt
  name: ptxtool fmt
  description: Format the PTX files that changed.
  entry: ptxtool fmt -w
  language: golang
  files: \.ptx$

- id: ptxtool-gate
  name: ptxtool gate
  description: Hold all kernels against the baseline. Give --baseline and the paths as args.
  entry: ptxtool gate
  language: golang
  pass_filenames: false
  always_run: true
