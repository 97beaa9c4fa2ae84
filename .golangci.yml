version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
  settings:
    staticcheck:
      # The defaults, less the advice to drop embedded fields from selectors.
      checks: ["all", "-ST1000", "-ST1003", "-ST1016", "-ST1020", "-ST1021", "-ST1022", "-QF1008"]
  exclusions:
    generated: lax
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
