import sys
from pathlib import Path

# The library lives beside the pages. An installed one needs no such line.
sys.path.insert(0, str(Path(__file__).parent / "src"))

project = "Quickstart"
author = "The sphinx-copyfrom authors"
extensions = ["sphinx_copyfrom", "myst_parser", "sphinx.ext.autodoc", "sphinx_copybutton"]

copyfrom_check_signatures = True
copyfrom_check_examples = True
copyfrom_check_code = True
# With an empty namespace an example must import what it uses, so it runs as a reader copies it.
copyfrom_libraries = {"intervals": {"require": ">=2", "namespace": "empty"}}

# The button copies an example's code, without its prompts and its output.
copybutton_prompt_text = r">>> |\.\.\. "
copybutton_prompt_is_regexp = True
