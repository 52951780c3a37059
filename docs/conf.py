import sys
from pathlib import Path

here = Path(__file__).parent
sys.path[:0] = [str(here), str(here.parent / "example_docs/quickstart/src")]

project = "sphinx-copyfrom"
extensions = ["sphinx_copyfrom", "myst_parser", "generated_tables"]
myst_heading_anchors = 2
html_theme_options = {"page_width": "1100px"}
