# `system`, since the examples need the library and the site's extensions, which only the project's
# own environment has. sphinx-copyfrom is installed there too.
# They take files of every type, since a page may include any. They always run, since pre-commit
# names no deleted file.
- id: copyfrom-check
  name: sphinx-copyfrom check
  description: Check the examples, signatures and names that a commit can break.
  entry: sphinx-copyfrom check --force-exclude
  language: system
  always_run: true
  require_serial: true
- id: copyfrom-fix
  name: sphinx-copyfrom fix
  description: Correct the findings in them that have one mechanical fix.
  entry: sphinx-copyfrom fix --force-exclude --write
  language: system
  always_run: true
  require_serial: true
