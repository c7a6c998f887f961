version: "2"
run:
  build-tags: [real]
linters:
  enable: [depguard, errorlint, gocognit, gocritic, misspell, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    gocognit:
      min-complexity: 35
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [artifact, artifacts, color, colors, harbor]
    depguard:
      rules:
        record:
          files: ["${config-path}/results/record/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        results:
          files: ["${config-path}/results/**"]
          list-mode: lax
          allow: [skillslate/results]
          deny: [{pkg: skillslate, desc: results uses no other top folder}]
        sandbox:
          files: ["${config-path}/sandbox/**"]
          list-mode: lax
          allow: [skillslate/sandbox, skillslate/results/record]
          deny: [{pkg: skillslate, desc: sandbox uses no other top folder}]
        guest:
          files: ["${config-path}/sandbox/wasm/guest/**", "!$test", "!**/guesttest/*.go"]
          list-mode: lax
          allow: [skillslate/sandbox/wasm/guest, skillslate/sandbox/wasm/abi, skillslate/sandbox/posix]
          deny:
            - {pkg: skillslate, desc: the guest knows its host by abi and posix alone}
            - {pkg: os, desc: the guest has no files but those of package proc}
            - {pkg: net/http, desc: it would double the guest's start-up}
        tasks:
          files: ["${config-path}/tasks/**", "!$test"]
          list-mode: lax
          allow: [skillslate/tasks, skillslate/sandbox$, skillslate/results/record, skillslate/results/jsonl]
          deny: [{pkg: skillslate, desc: tasks uses the root of sandbox alone}]
        trainer:
          files: ["${config-path}/trainer/**"]
          list-mode: lax
          allow: [skillslate/trainer, skillslate/kernels, skillslate/results]
          deny: [{pkg: skillslate, desc: trainer uses kernels and results alone}]
        kernels:
          files: ["${config-path}/kernels/**"]
          list-mode: lax
          allow: [skillslate/kernels]
          deny: [{pkg: skillslate, desc: kernels uses no other top folder}]
        harness:
          files: ["${config-path}/harness/**", "!${config-path}/harness/cli/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: skillslate/sandbox/wasm, desc: only cli picks a backend}
            - {pkg: skillslate/sandbox/docker, desc: only cli picks a backend}
            - {pkg: skillslate/kernels/cuda, desc: only cli picks a backend}
            - {pkg: skillslate/kernels/cpu, desc: only cli picks a backend}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
