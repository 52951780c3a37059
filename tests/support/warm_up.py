"""Do once, in the process that builds are forked from, what every small build would repeat."""

import gc
import importlib
import pkgutil

import docutils.core
import pygments.lexers
from sphinx.application import builtin_extensions

import sphinx_copyfrom
from sphinx_copyfrom import plugins
from sphinx_copyfrom.core.codec import package_digest
from sphinx_copyfrom.readers.markdown.reader import read_markdown
from sphinx_copyfrom.report.page import templates

#: Those parts of the worker that a build needs are imported by the others.
_NOT_OF_A_BUILD = ("sphinx_copyfrom.worker.", "sphinx_copyfrom.__main__")
_OTHERS = (
    *("sphinx.cmd.build", *builtin_extensions, "sphinx.search.en", "alabaster"),
    *("sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.doctest"),
    *("myst_parser.sphinx_ext.main", "myst_parser.parsers.sphinx_", "packaging.specifiers"),
)

ours = pkgutil.walk_packages(sphinx_copyfrom.__path__, "sphinx_copyfrom.")
for name in (*_OTHERS, *(each.name for each in ours)):
    if not name.startswith(_NOT_OF_A_BUILD):
        importlib.import_module(name)

# Each of these compiles regular expressions or templates, or reads many files, on its first use.
docutils.core.publish_doctree("Title\n=====\n\n- *text*")
read_markdown("page", "page.md", "# Title\n\n`a.b`")
for language in ("python", "pycon"):
    pygments.lexers.get_lexer_by_name(language)
for name in templates().list_templates():
    templates().get_template(name)
plugins.installed_plugins()
package_digest()

gc.freeze()
