"""Other projects' own sites, from their source distributions, with no page edited."""

import os
import shutil
from dataclasses import dataclass

from .distributions import installed, source_tree
from .project import offline


@dataclass(frozen=True)
class Site:
    pin: str
    #: The folder of the source tree that holds the package.
    code: str = "src"
    docs: str = "docs"
    #: What the library or its examples import.
    needs: tuple[str, ...] = ()
    #: Lines for ``conf.py`` that make up for the extensions which are left out.
    conf: str = ""
    #: Whether its pages import from its tests.
    keeps_tests: bool = False


_ROLES = """
from docutils import nodes
from docutils.parsers.rst import roles
for role in ("issue", "pr", "user", "commit", "cve"):
    roles.register_generic_role(role, nodes.literal)
autodoc_default_options = {"exclude-members": "__new__"}
"""


SITES = {
    "attrs": Site("attrs==26.1.0", conf="suppress_warnings = ['myst.directive_unknown']"),
    "packaging": Site("packaging==26.4"),
    "cachetools": Site("cachetools==8.0.5"),
    "more-itertools": Site("more-itertools==11.2.1", code="."),
    "arrow": Site("arrow==1.4.0", code=".", needs=("python-dateutil==2.9.0.post0", "tzdata")),
    "marshmallow": Site("marshmallow==4.4.0", conf=_ROLES),
    "pyparsing": Site("pyparsing==3.3.4", code="."),
    "structlog": Site("structlog==26.1.0"),
    "cattrs": Site("cattrs==26.2.1", needs=("attrs==26.1.0", "typing-extensions==4.16.0")),
}

#: Sphinx's own extensions stay, and so does MyST. The rest are about looks and links.
_CONF = """

extensions = [e for e in extensions if e.startswith("sphinx.ext.") or e == "myst_parser"]
intersphinx_mapping = {}
"""


def lay_out(project, site, *, extension=True, **settings):
    """Copy a site, or the one of that name in ``SITES``, to the project's root.

    Its pages are then in ``docs`` and its library is imported from the copy, as from a checkout.
    Builds run offline. Settings leave out their prefix.
    """
    site = SITES[site] if isinstance(site, str) else site
    skipped = shutil.ignore_patterns("bench", "__pycache__", *["tests"] * (not site.keeps_tests))
    shutil.copytree(source_tree(site.pin), project.root, ignore=skipped, dirs_exist_ok=True)
    # What an editable install would add: conf.py often asks for the version.
    name, version = site.pin.split("==")
    metadata = project.root / f"metadata/{name.replace('-', '_')}-{version}.dist-info"
    metadata.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(project.root / "PKG-INFO", metadata / "METADATA")
    path = [(project.root / site.code).resolve(), metadata.parent]
    path += [installed(*site.needs)] if site.needs else []
    path += filter(None, [os.environ.get("PYTHONPATH")])
    project.env["PYTHONPATH"] = os.pathsep.join(map(str, path))
    project.prefix = offline()
    lines = [site.conf, "extensions.append('sphinx_copyfrom')" if extension else ""]
    lines += [f"copyfrom_{name} = {value!r}" for name, value in settings.items()]
    with open(project.root / site.docs / "conf.py", "a", encoding="utf-8") as conf:
        conf.write(_CONF + "\n".join(lines) + "\n")
    return project
