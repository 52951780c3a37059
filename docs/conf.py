import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "example_docs/quickstart/src"))

project = "sphinx-copyfrom"
extensions = ["sphinx_copyfrom", "myst_parser"]
copyfrom_check_all = True
myst_heading_anchors = 3
html_theme_options = {"page_width": "1100px"}
