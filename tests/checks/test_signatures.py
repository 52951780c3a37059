"""Hand-written API pages."""

import shutil

import pytest

from ..support.project import CASES, Project

pytestmark = pytest.mark.oldest

LIBRARY = """
def f(a, b=1, *, c=(1, 2), name=None): ...
def anything(a, **options): ...
class K:
    def __init__(self, size=0): ...
    def grow(self, by):
        self.grown = True
    @property
    def area(self): ...
LIMIT = 3
"""
RIGHT = ".. py:function:: lib.f(a, b=1, *, c=[1, 2])\n"
K = ".. py:class:: lib.K(size=0)\n\n   "
METHODS = ".. py:class:: lib.K(size=0)\n\n方法\n----\n\n"
FIELDS = "\n   :param int a: A.\n   :param b: B.\n   :keyword c: C.\n"
BULLETS = "\n- **a** (int) - A.\n- **b**（int）- B.\n- **c (list)** - C.\n"

#: The page, and what its one finding says, if it has one.
PAGES = {
    "right": (RIGHT, ""),
    "annotated": (".. py:function:: lib.f(a: dict[str, int], b: int = 1.0, *, c=(1, 2)) -> None", ""),
    "full_width": (".. py:function:: lib.f（a，b=1，*，c=(1, 2)）", ""),
    "name_only": (".. py:function:: lib.f", ""),
    "brackets": (".. py:class:: lib.K([size])", ""),
    "open": (".. py:function:: lib.anything(a, colour='red')", ""),
    "one_use": (".. py:function:: lib.f(..., c=(3, 4))", ""),
    "wrong_use": (".. py:function:: lib.f(..., d=1)", "no parameter 'd'"),
    "no_module": (".. py:function:: lonely(x)", ""),
    "fields": (RIGHT + FIELDS, ""),
    "bullets": (RIGHT + "\n参数\n::::\n" + BULLETS + "\n返回\n::::\n\n- **out** - The result.", ""),
    "members_list": (".. py:class:: lib.K(size=0)\n\ngrow(by)\n--------\n\n**参数**\n\n- **by** - N.", ""),
    "absent": (".. py:function:: lib.g(a)", "lib.g does not exist"),
    "several": (".. py:function:: lib.f(aa, b=2)", "lib.f(a, b=1, *, c=(1, 2), name=None)"),
    "default": (".. py:class:: lib.K(size=1)", "the default of 'size' is 0, not 1"),
    "order": (".. py:function:: lib.f(b=1, a, *, c=(1, 2))", "the order is a, b"),
    "keyword_only": (".. py:function:: lib.f(a, b=1, c=(1, 2))", "keyword-only"),
    "method": (".. py:currentmodule:: lib\n.. py:class:: K(size=0)\n\n   .. py:method:: grow(self, n)", "no parameter 'n'"),
    "unreadable": (".. py:function:: lib.f((a, b=1)", "not Python"),
    "wrong_field": (RIGHT + FIELDS + "   :param d: D.", "the list has 'd'"),
    "missing_field": (RIGHT + "\n   :param a: A.", "the list lacks 'b'"),
    "data": (K + ".. py:attribute:: grown\n\n   .. py:property:: area\n\n.. py:data:: lib.LIMIT\n.. py:module:: lib", ""),
    "attribute": (K + ".. py:attribute:: growth", "lib.K has no 'growth'"),
    "property": (".. py:property:: lib.K.aria", "Did you mean 'lib.K.area'"),
    "constant": (".. py:data:: lib.LIMITS", "Did you mean 'lib.LIMIT'"),
    "module": (".. py:module:: lib.gone\n.. py:function:: f()", "lib.gone does not exist"),
    "reader_s_module": (".. py:module:: yours\n.. py:data:: SETTING", ""),
    "missing_class": (".. py:class:: lib.Gone\n\n   .. py:method:: a()\n\n   .. py:attribute:: b", "lib.Gone does not"),
    "its_members": (".. py:method:: lib.Lost.a()\n.. py:method:: lib.Lost.b()", "lib.Lost.a does not"),
    "autodoc": (".. currentmodule:: lib\n.. automethod:: K.grow(n)", "no parameter 'n'"),
    "autodoc_right": (".. autofunction:: lib.f(a, *, c=(1, 2))\n.. autoclass:: lib.K()", ""),
    "autodoc_in_effect": (".. autofunction:: lib.f(a, *, name='f')", ""),
    "autodoc_default": (".. autofunction:: lib.f(a, b=2)", "the default of 'b' is 1, not 2"),
    "autodoc_shown": ("::\n\n   .. autofunction:: lib.f(z)\n\n.. autofunction:: lib.f", ""),
    "title": (METHODS + "grow(n)\n~~~~~~~", "no parameter 'n'"),
    "title_absent": (METHODS + "shrink()\n~~~~~~~~", "lib.K has no 'shrink'"),
    "title_s_list": (METHODS + "grow()\n~~~~~~\n\n**参数**\n\n- **n** - N.", "the list has 'n'"),
    "title_of_no_method": (METHODS + "grow(by)\n~~~~~~~~\n\nOthers\n------\n\nf(a)\n~~~~", ""),
    "stated": (RIGHT + FIELDS.replace("B.", "Bee. Defaults to 2."), "gives the default 2, but it is 1"),
    "stated_in_chinese": (RIGHT + "\n**参数**\n" + BULLETS.replace("B.", "乙，默认值为 ``0``。"), "default 0, but"),
    "stated_rightly": (RIGHT + FIELDS.replace("B.", "Bee. Defaults to 1.0.\n\n      - Default is 3."), ""),
    "bold_heading": (RIGHT + "\n**Parameters**\n" + BULLETS + "- **d** - D.", "the list has 'd'"),
}  # fmt: skip


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("signatures"))
    libraries = {"lib": {"ignore_parameters": ["name"]}}
    extensions = ["sphinx_copyfrom", "sphinx.ext.autodoc"]
    project.myst(extensions, check_signatures=True, libraries=libraries)
    project.library(LIBRARY)
    project.page("")
    for name, (text, _) in PAGES.items():
        project.page(text, f"{name}.rst")
    project.page(
        "```{py:class} lib.K(size=0)\n```\n\n# Parameters\n\n- **sise** - S.", "markdown.md"
    )
    return project.build("-j", "2", builder="copyfrom")


@pytest.mark.parametrize("page", [*PAGES, "markdown"])
def test_page(build, page):
    says = PAGES[page][1] if page in PAGES else "Did you mean 'size'?"
    messages = [finding["message"] for finding in build.findings if finding["page"] == page]
    assert len(messages) == bool(says), messages
    assert all(says in message for message in messages)


def test_what_has_no_parameters_is_verified_only_if_it_is_found(build):
    def statuses(page):
        return [each["status"] for each in build.report["signatures"] if each["page"] == page]

    assert statuses("data") == ["verified"] * 5
    assert statuses("reader_s_module") == ["unverified"] * 2
    assert statuses("missing_class") == ["failed", "skipped", "skipped"]
    assert statuses("autodoc_right") == ["verified"] and statuses("autodoc_shown") == []


def test_words_may_stand_for_parameters_and_a_plug_in_may_add_a_method(project):
    project.conf(check_signatures=True).library("""
        class Engine:
            def __init__(self, size=0, mode=None): ...
            def extend(self, **members):
                for name in members:
                    setattr(self, name, members[name])
        class Plugin:
            def __init__(self, engine):
                engine.extend(render_later=self._render)
    """)
    pages = {
        "index": ".. class:: lib.Engine([options])",
        "words": ".. class:: lib.Engine(usual engine arguments, mode=None)",
        "added": ".. method:: lib.Engine.render_later()",
        "named": ".. class:: lib.Engine(options)",
        "gone": ".. method:: lib.Engine.render_sooner()",
    }
    for name, text in pages.items():
        project.page(text, f"{name}.rst")
    assert sorted(f["page"] for f in project.build(builder="copyfrom").findings) == [
        "gone",
        "named",
    ]


def test_the_shared_case_is_found_only_when_asked_for(project):
    shutil.copy(CASES / "pages/signature.rst", project.awkward().root / "docs/index.rst")
    project.build().passes()
    finding = project.build("-D", "copyfrom_check_signatures=1").finding
    assert (finding["kind"], finding["line"], finding["detail"]) == ("signature", 6, "layer name")
