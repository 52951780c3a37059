"""Hand-written API pages."""

import shutil

import pytest

from .project import CASES, Project

pytestmark = pytest.mark.oldest

LIBRARY = """
def f(a, b=1, *, c=(1, 2), name=None): ...
def anything(a, **options): ...
class K:
    def __init__(self, size=0): ...
    def grow(self, by): ...
"""
RIGHT = ".. py:function:: lib.f(a, b=1, *, c=[1, 2])\n"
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
    "bold_heading": (RIGHT + "\n**Parameters**\n" + BULLETS + "- **d** - D.", "the list has 'd'"),
}  # fmt: skip


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("signatures"))
    project.myst(check_signatures=True, libraries={"lib": {"ignore_parameters": ["name"]}})
    project.library(LIBRARY)
    project.page("")
    for name, (text, _) in PAGES.items():
        project.page(text, f"{name}.rst")
    project.page(
        "```{py:class} lib.K(size=0)\n```\n\n# Parameters\n\n- **sise** - S.", "markdown.md"
    )
    return project.build("-j", "2")


@pytest.mark.parametrize("page", [*PAGES, "markdown"])
def test_page(build, page):
    says = PAGES[page][1] if page in PAGES else "Did you mean 'size'?"
    messages = [finding["message"] for finding in build.findings if finding["page"] == page]
    assert len(messages) == bool(says), messages
    assert all(says in message for message in messages)


def test_the_shared_case_is_found_only_when_asked_for(project):
    shutil.copy(CASES / "pages/signature.rst", project.awkward().root / "docs/index.rst")
    project.build().passes()
    finding = project.build("-D", "copyfrom_check_signatures=1").finding
    assert (finding["kind"], finding["line"], finding["detail"]) == ("signature", 6, "layer name")
