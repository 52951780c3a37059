import sys
from pathlib import Path

# The library lives beside the pages. An installed one needs no such line.
sys.path.insert(0, str(Path(__file__).parent / "src"))

project = "Quickstart"
extensions = ["sphinx_copyfrom", "myst_parser"]

copyfrom_check_signatures = True
copyfrom_libraries = {"intervals": {"require": ">=2"}}
