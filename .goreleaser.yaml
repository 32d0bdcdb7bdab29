version: 2
project_name: classcheck
builds:
- main: ./cmd/classcheck
  env: [CGO_ENABLED=0]
  goos: [linux, darwin]
  goarch: [amd64, arm64]
  flags: [-trimpath]
  ldflags: [-s -w]
  mod_timestamp: "{{ .CommitTimestamp }}"
archives:
- files: [LICENSE, README.md, config/schema/*.json]
checksum:
  name_template: checksums.txt
