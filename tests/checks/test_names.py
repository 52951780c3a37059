"""The names that pages and docstrings mention."""

import pytest

from sphinx_copyfrom.model.history import PATTERNS, pattern_for

from ..support.project import Project

LIBRARY = '''
import json, logging, sys
from .io import Reader
__version__ = "2.1"
log = logging.getLogger("lib.loading")
def load(path, hook=None): ...
if sys.platform == "none":
    HANDLE = 1
class Base:
    size: int
    def open(self):
        self.handle = 1
class Frame(Base):
    def __getattr__(self, name): ...
    def melt(self):
        """As :meth:`open` does, but not :meth:`freeze`, on ``lib.Base.close()``.

        See Also
        --------
        load, Reader.read_all
        Frame.mel : Nearly, and unlike load_lazily.
        load_lazily
        numpy.ndarray, grep : Another library's, and a program.

        Parameters
        ----------
        how : array_like or Nothingness
            Anyhow.
        """
class Table(Frame):
    def pivot(self): ...
class _Settings:
    @property
    def armed(self):
        open(__file__ + ".called", "w")
settings = _Settings()
def borrowed(): ...
borrowed.__doc__ = f"Unlike :func:`{'xama'[::-1]}`."
'''
FILES = {
    "io.py": "class Reader:\n    def read_all(self): ...",
    "lazy/deep.py": "class Hidden:\n    def seek(self): ...",
    "broken.py": "import not_installed\ndef f(): ...",
    "crash.py": "import os\nos._exit(3)",
    "__main__.py": "open(__file__ + '.called', 'w')",
    "../lib-2.1.dist-info/METADATA": "Name: lib\nVersion: 2.1\nProvides-Extra: fast-io\n",
    "../swapped.py": "import sys\ndef f():\n    ':func:`swapped.g`'\nsys.modules[__name__].__spec__ = None",
    "../other.py": "open(__file__ + '.called', 'w')",
}

#: The text after ``.. currentmodule:: lib``, its statuses, and what its finding or reason says.
TEXTS = {
    "full": (":func:`lib.load` :class:`it <lib.io.Reader>` :mod:`lib.lazy.deep`", "passed " * 3, ""),
    "short": (":func:`load()` :meth:`~.Hidden.seek` :meth:`pivot` :exc:`KeyError`", "passed " * 4, ""),
    "of_instances": (":attr:`Base.size` :attr:`Frame.handle` ``lib.settings.armed``", "passed " * 3, ""),
    "on_the_site": (".. py:function:: planned()\n\n:func:`planned`", "passed", ""),
    "misspelt": (":func:`lib.lod`", "failed", "Did you mean 'lib.load'"),
    "wrapped_title": (":meth:`read\nit <lib.Reader.readall>`", "failed", "'lib.Reader.read_all'"),
    "short_misspelt": (":class:`Raeder`", "failed", "Did you mean 'Reader'?"),
    "class_misspelt": (":meth:`Raeder.read_all`", "failed", "Did you mean 'Reader'?"),
    "not_imported": (":meth:`Hidden.tell`", "failed", "lib.lazy.deep.Hidden has no 'tell'"),
    "with_getattr": (":meth:`lib.Frame.unstack`", "failed", "has no 'unstack'"),
    "literal": ("``lib.Reader.open(path)``", "failed", "has no 'open'"),
    "default_role": (".. default-role:: py:obj\n\n`path` and `~.Reader.close`", "failed", "'close'"),
    "module": (":mod:`lib.lazy.dep`", "failed", "Did you mean 'lib.lazy.deep'?"),
    "subclass": (":meth:`lib.Base.pivot`", "unverified", "elsewhere"),
    "platform": (":data:`lib.HANDLE`", "unverified", "elsewhere"),
    "logger": ("``lib.loading``", "unverified", "as a string"),
    "file": ("``lib.toml`` ``lib.readthedocs.io``", "unverified " * 2, "a file, a host"),
    "parameter": (":func:`hook`", "unverified", "only uses the word"),
    "own_code": ("::\n\n   def mine(): ...\n\n:func:`mine`", "unverified", "own code"),
    "foreign": (":class:`other.Thing` :func:`io.open` :func:`np.sum` :mod:`load2.x`", "unverified " * 4, "another library"),
    "borrowed": (".. autofunction:: borrowed", "unverified", "written for another library"),
    "no_spec": (".. currentmodule:: None\n.. autofunction:: swapped.f", "failed", "swapped has no 'g'"),
    "special": (":meth:`__copy__`", "unverified", "special names"),
    "no_library": ("``other.thing()`` ``self.x`` :func:`!lib.gone` :file:`lib.gone`", "", ""),
    "broken": (":func:`lib.broken.g`", "unverified", "lib.broken cannot be imported"),
    "crash": (":func:`lib.crash.g`", "unverified", "ends the process"),
    "script": (":func:`lib.__main__.run`", "unverified", "while a program runs"),
    "said_to_be_gone": (":func:`lib.read` was removed. Use :func:`load`.", "unverified passed", "another release"),
    "title": ("Upgrading\n---------\n\n:func:`lib.read`", "unverified", "other releases"),
    "note": (".. deprecated:: 2 :func:`lib.read`\n\n.. versionadded:: 2 :func:`lib.read`", "skipped failed", "'read'"),
    "about/Release-Notes": (":func:`lib.read`", "skipped", "copyfrom_history has"),
    "includes": (".. include:: ../CHANGES.txt", "skipped", "copyfrom_history has"),
    "pattern": (":meth:`Reader.skipped`", "skipped", "copyfrom_skip has"),
    "directive": (":func:`load`\n\n.. copyfrom-skip:: old\n   :rest:\n\n:func:`lib.read`", "passed skipped", "old"),
    "extras": ("::\n\n   pip install -U 'lib[Fast_IO, fastio]' other[x] lib[old]==1", "passed failed", "Did you mean 'fast-io'?"),
    "any_extra": ("``uv add lib[EXTRA]``", "unverified", "any extra"),
}  # fmt: skip


def library(project):
    project.library(LIBRARY)
    for name, text in FILES.items():
        project.write(f"lib/lib/{name}", text)
    return project


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = library(Project(tmp_path_factory.mktemp("names")))
    extensions = ["sphinx_copyfrom", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
    types = "napoleon_preprocess_types = True"
    project.myst(extensions, types, check_names=True, skip=["lib.Reader.skipped"]).page("")
    project.write("CHANGES.txt", ":func:`lib.read`")
    for name, (text, _, _) in TEXTS.items():
        project.page(f".. currentmodule:: lib\n\n{text}", f"{name}.rst")
    text = "```\n`lib.gone()`\n```\n\nFirst\n`lib.gone()`, {py:func}`lib.lod` and\n`lib.gone()`."
    project.page(text, "myst.md")
    for page, name in (("docstring", "Frame"), ("inherited", "Table")):
        project.page(f".. automethod:: lib.{name}.melt", f"{page}.rst")
    return project


@pytest.fixture(scope="module")
def build(site):
    return site.build("-j", "2", builder="copyfrom")


def of(page, items):
    return [each for each in items if each["page"] == page]


def places(build, page):
    return [(each["line"], each["ref"]) for each in of(page, build.findings)]


@pytest.mark.parametrize("page", TEXTS)
def test_mention(build, page):
    _, statuses, says = TEXTS[page]
    entries, findings = of(page, build.report["names"]), of(page, build.findings)
    assert [each["status"] for each in entries] == statuses.split(), entries
    assert len(findings) == statuses.count("failed")
    assert says in (findings[0]["message"] if findings else " ".join(e["reason"] for e in entries))


IN_THE_DOCSTRING = [(15, "freeze"), (15, "lib.Base.close"), (20, "Frame.mel"), (21, "load_lazily")]


def test_a_finding_is_at_its_real_line_and_a_docstring_s_is_made_once(build):
    assert places(build, "myst") == [(9, "lib.gone"), (9, "lib.lod"), (10, "lib.gone")]
    assert places(build, "wrapped_title") == [(7, "lib.Reader.readall")]
    assert places(build, "docstring") == IN_THE_DOCSTRING and not places(build, "inherited")
    assert all(each["file"].endswith("__init__.py") for each in of("docstring", build.findings))


def test_looking_runs_no_property_no_script_and_no_other_package(site, build):
    assert build.findings and not list(site.root.rglob("*.called"))


@pytest.mark.by_python
def test_numpydoc_gives_the_same_findings(project):
    options = "numpydoc_xref_param_type = True; numpydoc_xref_ignore = set()"
    library(project).conf(["sphinx_copyfrom", "numpydoc"], options, check_names=True)
    project.page(".. automethod:: lib.Frame.melt")
    assert places(project.build(builder="copyfrom"), "index") == IN_THE_DOCSTRING


def test_a_rebuild_imports_nothing_until_the_library_changes(project):
    imported = project.root / "imported"
    project.library(f"open({str(imported)!r}, 'w')\ndef load(): ...\ndef save(): ...")
    project.conf(check_names=True, libraries={"lib": {}}, baseline="baseline.txt")
    project.page(":func:`lib.load`, :func:`save` and :func:`lib.gone`")
    assert project.build(builder="copyfrom").finding["ref"] == "lib.gone"
    project.accept()
    imported.unlink()
    assert project.build(builder="copyfrom").passes().finding["known"] and not imported.exists()
    project.edit("lib/lib/__init__.py", "def save", "def gone")
    found = project.build(builder="copyfrom").findings
    assert [(f["kind"], f["ref"]) for f in found] == [("missing-object", "save"), ("baseline", "lib.gone")]  # fmt: skip


def test_the_case_of_a_name_is_fixed_and_nothing_else(project):
    text = "lib.Load é ``lib.{0}()``, :class:`~.{1}`, :meth:`{1}.gone`\r\n:func:`lib.LOAD.x`\r\n"
    source = 'class Reader: ...\ndef load():\n    """Load, as :func:`lib.{}` does."""\n'
    project.conf(["sphinx_copyfrom", "sphinx.ext.autodoc"])

    def write(function, cls):
        project.library(source.format(function))
        page = text.format(function, cls).replace(f"{cls}.gone", "reader.gone")
        project.write("docs/index.rst", f".. autofunction:: lib.load\r\n\r\n{page}".encode())
        return {file: data for file, data in project.files().items() if file.suffix != ".pyc"}

    wanted = write("load", "Reader")
    write("Load", "reader")
    project.cli("fix", "docs", "--write", "-D", "copyfrom_check_names=1")
    assert {file: file.read_bytes() for file in wanted} == wanted


def test_the_default_patterns_take_the_usual_names_of_history_and_no_others():
    history = "CHANGELOG a/Changes HISTORY news release-notes whatsnew/v1.0 whats_new release/3.0 "
    history += "migration_guide upgrading api/prev_api_changes/x migrating-to-2"
    others = "api/lib.history.History topics/migrations exchanges newsletter api/lib.release index"
    assert [page for page in history.split() if not pattern_for(page, PATTERNS)] == []
    assert [page for page in others.split() if pattern_for(page, PATTERNS)] == []
