- id: classcheck
  name: classcheck
  description: Judge the repository's Cluster API classes, flavors and suites. pre-commit builds classcheck once.
  language: golang
  entry: classcheck check
  pass_filenames: false
  files: (?i)\.(ya?ml|json|tpl)$|env
- id: classcheck-system
  name: classcheck
  description: The same, with the classcheck on PATH.
  language: system
  entry: classcheck check
  pass_filenames: false
  files: (?i)\.(ya?ml|json|tpl)$|env
