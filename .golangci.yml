version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nilnil
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    modernize:
      disable:
        - slicesbackward # the searches index several slices in their hottest loops
    depguard:
      rules:
        # A mistake that both sides shared would cancel out.
        fuzzer-knows-only-the-protocol:
          files:
            - "**/internal/**"
            - "!**/internal/planner/**"
            - "!**/internal/oracle/**"
            - "!**/internal/adapter/**"
            - "!**/internal/testenv/**"
            - "!$test"
          deny:
            - pkg: github.com/planfuzz/planfuzz/internal/planner
              desc: the fuzzer knows a planner only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/oracle
              desc: the fuzzer knows a planner only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/adapter
              desc: the fuzzer knows a planner only through the protocol
        adapters-know-no-stage:
          files:
            - "**/internal/adapter/**"
            - "!$test"
          deny:
            - pkg: github.com/planfuzz/planfuzz/internal/campaign
              desc: an adapter knows the fuzzer only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/finding
              desc: an adapter knows the fuzzer only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/generate
              desc: an adapter knows the fuzzer only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/relation
              desc: an adapter knows the fuzzer only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/report
              desc: an adapter knows the fuzzer only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/shrink
              desc: an adapter knows the fuzzer only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/supervisor
              desc: an adapter knows the fuzzer only through the protocol
            - pkg: github.com/planfuzz/planfuzz/internal/trial
              desc: an adapter knows the fuzzer only through the protocol
        planner-shares-only-parsers:
          list-mode: lax
          files:
            - "**/internal/planner/**"
            - "!$test"
          allow:
            - github.com/planfuzz/planfuzz/internal/planner
            - github.com/planfuzz/planfuzz/internal/parse
          deny:
            - pkg: github.com/planfuzz/planfuzz/internal
              desc: the planner shares the parsers with the fuzzer, and nothing else
        sdk-stands-alone:
          files:
            - "**/sdk/**"
            - "**/examples/**"
          deny:
            - pkg: github.com/planfuzz/planfuzz/internal
              desc: a plugin needs only the SDK and the protocol
            - pkg: github.com/prometheus
              desc: the SDK imports no query parser
            - pkg: github.com/pganalyze
              desc: the SDK imports no query parser
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/planfuzz/planfuzz
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
