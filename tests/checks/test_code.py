"""Python blocks that are read: their imports, dotted names and calls."""

import shutil
import textwrap

import pytest

from ..support.distributions import source_tree
from ..support.project import Project
from ..support.real_sites import SITES, Site, lay_out

LIBRARY = '''
import functools
from . import fields
def load(path, /, mode="r", *, strict=False): ...
def anything(a, **options): ...
def later(function, **options): return functools.partial(function, **options)
def made(count=1, **options): return K(**options)
@functools.wraps(load)
def wrapped(*args, **kwargs): ...
class K:
    def grow(self, by): ...
    def start(self):
        self.callback = print
class Loose:
    def __getattr__(self, name): ...
settings = K()
def documented():
    """
    Use it so::

        import lib
        lib.load("a", stric=True)
    """
'''

#: The block after ``import lib``, its status, and what its finding or its reason says.
BLOCKS = {
    "right": ("lib.load('a', 'w', strict=True)\nlib.K.grow(k, 1)\nlib.load()", "verified", ""),
    "keyword": ("lib.load('a', stric=True)", "failed", "no parameter 'stric'. Did you mean 'strict'?"),
    "passed_to_compiled_class": ("lib.later(print, sep='')", "partial", "does not show 'sep'"),
    "passed_to_plain_class": ("lib.made(size=1)", "failed", "has a parameter 'size'"),
    "too_many": ("lib.load('a', 'r', True)", "failed", "at most 2 positional arguments, not 3"),
    "twice": ("lib.load('a', 'r', mode='w')", "failed", "both by position and by keyword"),
    "position_only": ("lib.load(path='a')", "failed", "positional-only"),
    "name": ("x = [lib.lod(p) for p in paths]", "failed", "Did you mean 'lib.load'"),
    "imported_name": ("from lib import lod\nlod(1)\nlod(2)", "failed", "lib has no 'lod'"),
    "submodule": ("import lib.feilds", "failed", "Did you mean 'lib.fields'"),
    "star": ("from lib import *\nload('a', bad=1)\nmine(bad=1)", "failed", "'bad'"),
    "submodule_by_another_way": ("from lib.fields import lib as top\ntop.lazy.f(1)", "verified", ""),
    "wrong_by_another_way": ("from lib.fields import lib as top\ntop.lazy.f(bad=1)", "failed", "'bad'"),
    "star_and_by_chance": ("from lib import *\nfunctools.mine()", "verified", ""),
    "from_setup": ("short.load('a', bad=1)", "failed", "'bad'"),
    "decorator": ("@lib.load(bad=1)\ndef f(): ...", "failed", "'bad'"),
    "class_scope": ("from lib import fields\nclass A:\n    fields = ()\n    def f(self):\n        fields.Text(bad=1)", "failed", "'bad'"),
    "rebound": ("lib = make()\nlib.lod()", "partial", "type is not known"),
    "rebound_later": ("def f():\n    lib.lod()\nlib = make()", "partial", "type is not known"),
    "parameter": ("def f(lib):\n    lib.lod()\n[lib.lod() for lib in libs]", "partial", "type is not known"),
    "loop": ("for n in ns:\n    lib.lod()\n    lib = n", "partial", "type is not known"),
    "either_import": ("if x:\n    import other as lib\nlib.lod()", "partial", "type is not known"),
    "patched": ("lib.extra = 1\nlib.extra.real", "verified", ""),
    "caught": ("try:\n    from lib import lod\nexcept ImportError:\n    lod = None\nlod()", "verified", ""),
    "expected": ("with pytest.raises(TypeError):\n    lib.load(bad=1)\nlib.load(bad=1)  # TypeError", "verified", ""),
    "old_release": ("# 1.x\nlib.load(bad=1)\n# 2.x\nlib.load('a')", "partial", "another release"),
    "this_release": ("# 1.x\nlib.load('a')\n# 2.x\nlib.load(bad=1)", "failed", "'bad'"),
    "kwargs": ("lib.anything(bad=1)", "partial", "does not show 'bad'"),
    "wrapped": ("lib.wrapped(bad=1)", "partial", "may take more"),
    "dots": ("lib.load(..., ..., ...)", "partial", "does not spell out"),
    "instance": ("lib.settings.later", "partial", "while a program runs"),
    "fragment": ("lib.lod(<path>)", "unverified", "not Python"),
    "method": ("k = lib.K()\nk.grow(1)\nk.gorw(1)", "failed", "Did you mean 'lib.K.grow'"),
    "method_s_call": ("lib.K().grow(1, 2)", "failed", "at most 1 positional argument, not 2"),
    "annotation": ("def f(k: lib.K):\n    k.shrink()", "failed", "has no 'shrink'"),
    "annotated": ("from lib import *\nk: K = make()\nk.shrink()", "failed", "has no 'shrink'"),
    "set_later": ("k = lib.K()\nk.callback()", "verified", ""),
    "made_up": ("k = lib.Loose()\nk.anything()", "partial", "while a program runs"),
    "no_instance": ("k = lib.load()\nk.shrink()\nj = lib.K()\nj = j + 1\nj.shrink()", "partial", "type is not known"),
    "instance_in_doubt": ("k = lib.K()\nif x:\n    k = x\nk.shrink()\nj = lib.K()\nj.own = f\nj.own()", "partial", "type is not known"),
    "open_bracket": ("x = lib.load('a'\nprint(x)", "failed", "'(' was never closed"),
    "no_colon": ("def f(x)\n    return x", "failed", "expected ':'"),
    "no_comma": ("x = {\n    'a': f(1)\n    'b': 2,\n}", "failed", "does not parse"),
    "full_width": ("lib.load('a'，'r')", "failed", "invalid character"),
    "cut_off": ("lib.load(\n    'a',", "unverified", "not Python"),
    "no_body": ("def f():\n    # yours", "unverified", "not Python"),
    "signature": ("load(path, *, strict: bool) -> str", "unverified", "not Python"),
    "with_output": ("print(lib.load('a'))\nIt's loaded", "unverified", "not Python"),
    "newer_python": ("def first[T: (int, str), **](x): pass", "unverified", "not Python"),
    "standard": ("import os, yourapp\nos.startfile(yourapp.X)", "verified", ""),
}  # fmt: skip


def block(code, language="python"):
    return f".. code-block:: {language}\n\n{textwrap.indent(code, '   ')}\n\n"


def library(project):
    project.library("__version__ = '2.1'\n" + LIBRARY)
    project.write(
        "lib/lib/fields.py", "import lib\nclass Text:\n    def __init__(self, size=0): ..."
    )
    project.write("lib/lib/lazy.py", "def f(x): ...")


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("code"))
    extensions = ["sphinx_copyfrom", "sphinx.ext.autodoc", "sphinx.ext.doctest"]
    setup = {"lib": {"setup": "import lib as short"}}
    project.myst(extensions, check_code=True, libraries=setup, skip=["lib.K.gone"])
    library(project)
    for name, (code, _, _) in BLOCKS.items():
        project.page(block(f"import lib\n{code}"), f"{name}.rst")
    wrong = block("import lib\nlib.lod()")
    project.page(block("import yourapp\nyourapp.run()") + block("lib.lod()", "text"))
    project.page("```python\nimport lib\n```\n\n```py\nlib.load(\n  bad=1)\n```", "fence.md")
    project.page(".. autofunction:: lib.documented", "docstring.rst")
    project.write("docs/demo.py", "import lib as l\nraise SystemExit\ndef f():\n    l.lod()\n")
    project.page(".. literalinclude:: demo.py\n   :pyobject: f", "included.rst")
    session = ">>> lib.lod()\nTraceback (most recent call last):\n>>> lib.load(bad=1)\n1"
    project.page(">>> import lib\n\n" + block(session, "pycon"), "session.rst")
    skipped = f".. copyfrom-skip:: old\n\n{wrong}{block('lib.K.gone')}"
    project.page(skipped, "skipped.rst")
    project.page(f"Upgrading to 1.0\n----------------\n\n{wrong}", "titled.rst")
    project.page(wrong + block("x = (1\ny = 2"), "changelog.rst")
    project.page(".. versionchanged:: 2.0\n\n" + textwrap.indent(wrong, "   "), "changed.rst")
    return project.build("-j", "2", builder="copyfrom")


def of(page, items):
    return [each for each in items if each["page"] == page]


@pytest.mark.parametrize("page", BLOCKS)
def test_block(build, page):
    _, status, says = BLOCKS[page]
    [entry], findings = of(page, build.report["code"]), of(page, build.findings)
    assert (entry["status"], len(findings)) == (status, status == "failed"), (entry, findings)
    assert says in (findings[0]["message"] if findings else entry["reason"])


@pytest.mark.parametrize(
    ("page", "file", "line"),
    [("fence", "fence.md", 9), ("open_bracket", "open_bracket.rst", 7), ("docstring", "__init__.py", 23), ("included", "demo.py", 4), ("session", "session.rst", 10)],
)  # fmt: skip
def test_a_finding_is_at_its_real_line(build, page, file, line):
    [finding] = of(page, build.findings)
    assert (finding["file"].rpartition("/")[2], finding["line"]) == (file, line)


@pytest.mark.parametrize(
    ("page", "statuses"),
    [("index", ["unverified"]), ("skipped", ["skipped", "skipped"]), ("titled", ["partial"]),
     ("changelog", ["skipped", "skipped"]), ("changed", ["skipped"])],
)  # fmt: skip
def test_what_was_not_checked_is_not_verified(build, page, statuses):
    assert [each["status"] for each in of(page, build.report["code"])] == statuses
    assert of(page, build.findings) == []


def test_the_case_of_a_name_is_fixed_wherever_the_page_uses_it(project):
    library(project.conf(check_code=True))
    text = block("from lib import {0}, fields") + block("{0}('Load é', fields.{1}())\nfields.Txt")
    wanted = project.page(text.format("load", "Text")).read_bytes()
    page = project.page(text.format("Load", "text"))
    assert project.cli("fix", "docs", "--write").returncode == 1
    assert page.read_bytes() == wanted


def found(project):
    build = project.build(builder="copyfrom")
    assert "verified" in build.statuses("code") + build.statuses("signatures")
    return sorted((each["page"], each["detail"]) for each in build.findings)


@pytest.mark.real
@pytest.mark.parametrize(
    ("site", "faults"),
    [
        # Its manual still has a keyword that its version 4 renamed.
        (
            "marshmallow",
            sorted(
                [
                    (f"extending/{page}", "pass_many")
                    for page in ("custom_options", "pre_and_post_processing")
                ]
                * 2
            ),
        ),
        ("attrs", [("api", "attrs.converter")]),  # It is attrs.converters.
        ("packaging", []),
        ("cachetools", []),
        ("more-itertools", [("api", "k")]),  # The page gives sample(k=1), but k is required.
    ],
)
@pytest.mark.sweep
def test_a_real_site_has_no_false_finding(project, site, faults):
    lay_out(project, site, check_code=True, check_signatures=True, check_names=True)
    assert found(project) == faults


@pytest.mark.real
@pytest.mark.sweep
def test_an_old_manual_is_held_against_a_new_release(project):
    lay_out(project, Site("marshmallow==3.12.2", conf=SITES["marshmallow"].conf), check_code=True)
    package = project.root / "src/marshmallow"
    shutil.rmtree(package)
    shutil.copytree(source_tree("marshmallow==4.4.0") / "src/marshmallow", package)
    project.edit("docs/conf.py", "marshmallow.__version__", "'4'")
    assert {("quickstart", "missing"), ("extending", "pass_many")} <= set(found(project))
