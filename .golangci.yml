version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - rowserrcheck
    - unconvert
  settings:
    # The layers of docs/contributing/architecture.md: each folder may import only those that it lists.
    depguard:
      rules:
        api:
          files: ["${config-path}/agent/*.go", "${config-path}/record/*.go", "${config-path}/value/*.go", "${config-path}/world/*.go", "!$test"]
          list-mode: lax
          deny: &internal
            - {pkg: github.com/proctor/proctor/internal/, desc: "see the layers in docs/contributing/architecture.md"}
        sys:
          files: ["**/internal/sys/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
        eval:
          files: ["**/internal/eval/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
        redact:
          files: ["**/internal/redact/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/redact
        scenario:
          files: ["**/internal/scenario/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/scenario
        trial:
          files: ["**/internal/trial/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/scenario
            - github.com/proctor/proctor/internal/trial
        provider:
          files: ["**/internal/provider/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/provider
        worlds:
          files: ["**/internal/worlds/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/scenario
            - github.com/proctor/proctor/internal/provider/proxy
            - github.com/proctor/proctor/internal/provider/wire
            - github.com/proctor/proctor/internal/worlds
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/scenario
            - github.com/proctor/proctor/internal/store
        agents:
          files: ["**/internal/agents/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/scenario
            - github.com/proctor/proctor/internal/trial
            - github.com/proctor/proctor/internal/provider
            - github.com/proctor/proctor/internal/agents
        run:
          files: ["**/internal/run/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/scenario
            - github.com/proctor/proctor/internal/trial
            - github.com/proctor/proctor/internal/provider
            - github.com/proctor/proctor/internal/agents
            - github.com/proctor/proctor/internal/store
            - github.com/proctor/proctor/internal/run
        analysis:
          files: ["**/internal/analysis/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/scenario
            - github.com/proctor/proctor/internal/trial
            - github.com/proctor/proctor/internal/provider
            - github.com/proctor/proctor/internal/agents
            - github.com/proctor/proctor/internal/store
            - github.com/proctor/proctor/internal/run
            - github.com/proctor/proctor/internal/analysis
        report:
          files: ["**/internal/report/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/scenario
            - github.com/proctor/proctor/internal/provider
            - github.com/proctor/proctor/internal/agents
            - github.com/proctor/proctor/internal/store
            - github.com/proctor/proctor/internal/run
            - github.com/proctor/proctor/internal/analysis
            - github.com/proctor/proctor/internal/report
        viewer:
          files: ["**/internal/viewer/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/proctor/proctor/internal/sys
            - github.com/proctor/proctor/internal/eval
            - github.com/proctor/proctor/internal/redact
            - github.com/proctor/proctor/internal/scenario
            - github.com/proctor/proctor/internal/trial
            - github.com/proctor/proctor/internal/agents
            - github.com/proctor/proctor/internal/store
            - github.com/proctor/proctor/internal/run
            - github.com/proctor/proctor/internal/analysis
            - github.com/proctor/proctor/internal/report
            - github.com/proctor/proctor/internal/viewer
        library:
          files: ["${config-path}/*.go", "!$test"]
          deny:
            - {pkg: github.com/proctor/proctor/internal/cli, desc: the library links no command}
            - {pkg: github.com/proctor/proctor/internal/viewer, desc: the library links no viewer}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/proctor/proctor]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
