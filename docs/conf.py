import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "example_docs/quickstart/src"))

project = "sphinx-copyfrom"
extensions = ["sphinx_copyfrom", "myst_parser"]
copyfrom_check_all = True
copyfrom_skip = ["findings"]  # Its examples are wrong on purpose, and kinds.py runs them.
myst_heading_anchors = 3
html_theme_options = {"page_width": "1100px"}
