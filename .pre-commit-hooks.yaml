# `system`, since the examples need the library and the site's extensions, which only the project's
# own environment has. sphinx-copyfrom is installed there too.
- id: copyfrom-check
  name: sphinx-copyfrom check
  description: Check the examples, signatures and names of the pages and modules in a commit.
  entry: sphinx-copyfrom check --force-exclude
  language: system
  types_or: [python, rst, markdown, jupyter, plain-text]
  require_serial: true
- id: copyfrom-fix
  name: sphinx-copyfrom fix
  description: Correct the findings in them that have one mechanical fix.
  entry: sphinx-copyfrom fix --force-exclude --write
  language: system
  types_or: [python, rst, markdown, jupyter, plain-text]
  require_serial: true
