"""Indexes, previews and the HTML report, in a real browser."""

import functools
import http.server
import shutil
import sys
import threading
from collections import Counter

import pytest

from ..support.project import ROOT, Project, function

PHONE, DESK = {"width": 380, "height": 800}, {"width": 1280, "height": 800}
#: The elements round tables and boxes whose content is wider than they are.
SCROLLING = """() => [...document.querySelectorAll("html, div:has(table), .copyfrom-finding pre")]
    .filter((each) => each.scrollWidth > each.clientWidth)
    .filter((each) => each.matches("html, pre") || getComputedStyle(each).overflowX != "visible")
    .map((each) => each.className || each.tagName)"""
LONG = "a_rather_long_name_" * 2


URL = "https://example.org/pr/7"
#: Whether a reader sees an element: it is in the window, and nothing covers it.
IS_SEEN = """(each) => {
    const { x, y } = each.getBoundingClientRect();
    return each.contains(document.elementFromPoint(x + 8, y + 8));
}"""
#: The least contrast of any text with what is behind it, as WCAG defines it.
CONTRAST = """(all) => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    const light = (colours) => {
        for (pen.fillStyle of ["white", ...colours]) pen.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((n) => (n / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (each) =>
        each ? [...behind(each.parentElement), getComputedStyle(each).backgroundColor] : [];
    const ratios = all.map((each) => light([getComputedStyle(each).color]) / light(behind(each)));
    return all.length && Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since a new one is dear. Furo and the report follow its dark mode."""
    with browser.new_context(color_scheme="dark") as context:
        yield context.new_page()


@pytest.fixture
def page(tab):
    tab.set_viewport_size(DESK)
    errors = []
    tab.on("pageerror", note := lambda error: errors.append(error))
    yield tab
    tab.remove_listener("pageerror", note)
    assert errors == []


def wait_to_see(locator):
    locator.page.wait_for_function(IS_SEEN, arg=locator.element_handle(), polling=100)


@pytest.fixture(
    scope="module", params=["alabaster", "furo", "pydata_sphinx_theme", "sphinx_rtd_theme"]
)
def themed(request, tmp_path_factory):
    """The pages of a preview that has indexes and findings."""
    project = Project(tmp_path_factory.mktemp("themed"))
    theme = f"html_theme = {request.param!r}"
    project.myst(["sphinx_copyfrom.paddle"], theme, replay=False, preview_url=URL)
    for name in ("one", "two"):
        project.library("".join(f"def {LONG}f{n}({LONG}={n % 2}): ...\n" for n in range(6)), name)
    mappings = [f".. api-mapping:: {m}.{LONG}f{n} one.{LONG}f0\n" for m in ("one", "two") for n in range(6)]  # fmt: skip
    rows = "".join(
        f"| NOT-IMPLEMENTED-ITEM(`three.nn.functional.{LONG}{n}`, https://example.org, 备注) |\n"
        for n in range(2)
    )
    filler = "Text.\n\n" * 60
    project.page("".join(mappings), "mappings.rst")
    project.page(
        f"[To two](#two)\n\n{filler}## One\n\n```{{api-mapping-index}} one\n```\n\n"
        "(two)=\n## Two\n\n```{api-mapping-index} two\n```\n\n"
        f"## Three\n\n| 序号 | a | b | 分类 | 备注 |\n|-|-|-|-|-|\n{rows}",
        "index.md",
    )
    project.library(function("f", f">>> raise ValueError({LONG * 3!r})"))
    project.page(f"{filler}COPY-FROM: lib.f\n\n{filler}See COPY-FROM: lib.f.", "api/f.rst")
    project.write("docs/base.json", '{"pages": {}}')
    build = project.build("-Dcopyfrom_compare_to=base.json")
    assert build.warnings == ["example-error", "leftover"]
    return build.out


def test_tables_fit_and_need_no_script(themed, page):
    for name in ("mappings.html", "index.html"):
        page.goto((themed / name).as_uri())
        for size in (PHONE, DESK):
            page.set_viewport_size(size)
            assert page.evaluate(SCROLLING) == []
            cells = page.locator(".copyfrom-table td:last-child, .copyfrom-index td:last-child")
            edges = cells.evaluate_all("all => all.map((e) => e.getBoundingClientRect().right)")
            assert max(edges) <= size["width"]
    links = page.locator(".copyfrom-index a", has_text="Details")
    assert links.evaluate_all("all => all.map((e) => e.offsetHeight < 30)") == [True] * 12

    session = page.context.new_cdp_session(page)
    session.send("Emulation.setScriptExecutionDisabled", {"value": True})
    page.reload()
    session.send("Emulation.setScriptExecutionDisabled", {"value": False})
    assert page.locator(".copyfrom-index tbody tr:visible").count() == 14
    assert page.locator(".copyfrom-filter").count() == 0
    assert page.evaluate(SCROLLING) == []


def test_an_index_has_one_filter_that_stays_in_sight_and_in_the_address(themed, page):
    text, rows = map(page.locator, (".copyfrom-filter input", ".copyfrom-index tbody tr:visible"))
    page.goto((themed / "index.html").as_uri())
    assert text.evaluate(IS_SEEN) and rows.count() == 14 and not rows.first.evaluate(IS_SEEN)
    for size in (PHONE, DESK):  # The second click on a link changes no address.
        page.set_viewport_size(size)
        text.press_sequentially("EE.n")
        assert rows.count() == 2 and page.locator("section h2:visible").count() == 1
        wait_to_see(rows.first)
        wait_to_see(text)
        page.get_by_text("To two").evaluate("link => link.click()")
        wait_to_see(page.locator("#two h2"))
    text.fill("two.")
    page.select_option(".copyfrom-filter select", "Defaults differ")
    assert (rows.count(), page.inner_text(".copyfrom-filter output")) == (3, "3 / 14")
    shared = page.url.partition("#")[0]
    page.goto("about:blank")
    page.goto(shared)
    assert (text.input_value(), rows.count()) == ("two.", 3)
    wait_to_see(rows.first)


def test_a_preview_leads_from_every_page_to_the_report_and_back_to_a_box(themed, page):
    page.set_viewport_size(PHONE)
    bar, report = page.locator(".copyfrom-preview"), (themed / "_copyfrom/index.html").as_uri()
    for name in ("search", "genindex", "index"):
        page.goto((themed / f"{name}.html").as_uri())
        targets = bar.locator("p a").evaluate_all("links => links.map((link) => link.href)")
        assert targets == [f"{report}#{part}" for part in ("totals", "changed", "findings")]
        # One of the two was found only after the pages were written.
        assert "2 findings." in bar.inner_text().partition("Whole site: ")[2]
        assert ("on this page: 0" in bar.inner_text()) == (name == "index")
    assert "1 example (1 failed); " in bar.inner_text()
    assert bar.locator("li a").all_inner_texts() == ["api/f", "index", "mappings"]

    page.goto((themed / "api/f.html").as_uri())
    assert "Findings on this page: 2" in bar.inner_text()
    bar.get_by_role("link", name="2").click()
    page.wait_for_selector("main.narrowed")
    assert page.evaluate(SCROLLING) == []
    assert page.locator("#changed .item:visible").all_inner_texts() == ["api/f is new."]
    page.click(".item[data-kind=example-error] a")
    box = page.locator(".copyfrom-finding:target")
    wait_to_see(box)
    assert page.evaluate("scrollY") > 1000
    size = box.locator("pre").evaluate("pre => getComputedStyle(pre).fontSize")
    assert float(size.removesuffix("px")) >= 13 and page.evaluate(SCROLLING) == []
    ours = page.locator(":is(.copyfrom-finding, .copyfrom-preview) :is(p:not([class]), pre)")
    assert ours.evaluate_all(CONTRAST) > 4.5


MISPLACEABLE = """
.. automodule:: lib
   :members:

.. literalinclude:: shown.py
   :language: python

===== ==================
first text
row   ``lib.in_a_row()``
===== ==================

.. code-block:: python
   :caption: Caption

   import lib
   lib.in_a_caption()

.. only:: latex

   ``lib.only_in_latex()``

On ``lib.in_a_heading()``
-------------------------

Text.
"""
#: For each finding, a selector that its box must match.
PLACES = {
    "of lib.first describes": "dt#lib\\.first + dd > :scope",
    "of lib.third describes": "dt#lib\\.third + dd > :scope",
    "lib.in_a_docstring": "dt#lib\\.second + dd > p + :scope",
    "lib.in_a_file": "dl + .highlight-python + :scope",
    "lib.in_a_row": "tr:nth-child(2) > td > :scope",
    "lib.in_a_caption": ".literal-block-wrapper + :scope",
    "lib.only_in_latex": ".literal-block-wrapper + .copyfrom-finding + :scope",
    "lib.in_a_heading": "h2 + :scope",
}


def test_a_preview_draws_each_finding_at_its_place(project, page):
    project.conf(["sphinx_copyfrom", "sphinx.ext.autodoc"], check_all=True, preview_url=URL)
    wrong = "Text.\n\n:param x: It is not there.\n:param y: It is."
    project.library(
        function("first", wrong, parameters="y")
        + function("second", "See ``lib.in_a_docstring()``.")
        + function("third", wrong, parameters="y")
    )
    project.write("docs/shown.py", "import lib\nlib.in_a_file()\n")
    project.page(MISPLACEABLE)
    build = project.build()
    page.goto((build.out / "index.html").as_uri())
    assert page.locator(".copyfrom-finding").count() == len(build.findings) == len(PLACES)
    for text, selector in PLACES.items():
        box = page.locator(".copyfrom-finding", has_text=text)
        assert box.is_visible() and box.evaluate("(box, at) => box.matches(at)", selector), text
    ids = page.locator(".copyfrom-finding").evaluate_all("all => all.map((box) => box.id)")
    page.goto((build.out / "_copyfrom/index.html").as_uri())
    targets = page.locator(".item a").evaluate_all("all => all.map((link) => link.hash.slice(1))")
    assert set(ids) == {target for target in targets if target.startswith("copyfrom-")}


def test_the_box_of_an_index_s_row_is_in_that_row_and_follows_the_filter(project, page):
    project.myst(["sphinx_copyfrom.paddle"], replay=False, preview_url=URL)
    project.library("".join(f"def f{n}(): ...\n" for n in range(12) if n != 4), "torch")
    project.library("", "paddle")
    rows = "".join(
        f"| NOT-IMPLEMENTED-ITEM(`torch.f{n}`, https://example.org, 备注) |\n" for n in range(12)
    )
    project.page(
        f"| 序号 | a | b | 分类 | 备注 |\n|-|-|-|-|-|\n{rows}| REFERENCE-MAPPING-TABLE(`torch.`) |",
        "index.md",
    )
    page.goto((project.build().out / "index.html").as_uri())
    box = page.locator("tbody tr:nth-child(5) .copyfrom-finding")
    assert "torch.f4 does not exist" in box.inner_text()
    page.fill(".copyfrom-filter input", "torch.f7")
    assert not box.is_visible()


FOLDER = "reference/generated/submodule"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """One with 100 findings, of which one is known."""
    project = Project(tmp_path_factory.mktemp("report"))
    project.conf(check_signatures=True, baseline="baseline.txt").library(
        "".join(f"def f{n}(x, out=None): ...\n" for n in range(80))
        + function("stale", ">>> 'same', 1\n('same', 2)")
        + function("off", f">>> 1  # doctest: +SKIP('{'a reason of many ordinary words ' * 3}')")
        + function("up", ">>> up(1.5)\n2", "return int(x) + 1", "x")
        + function("down", ">>> down(1.5)\n1", "return int(x)", "x")
    )
    project.write("docs/baseline.txt", "sphinx-copyfrom baseline 1\nmissing-object | index | lib.stales | lib.stales | 1\n")  # fmt: skip
    signatures = "\n\n".join(f".. py:function:: lib.f{n}(x)" for n in range(80))
    project.page(signatures, f"{FOLDER}/index.rst")
    project.page("\n\n".join(f"COPY-FROM: lib.gone{n}" for n in range(18)), "many more.rst")
    project.page(
        "".join(f"COPY-FROM: lib.{name}\n\n" for name in ("stale", "off", "stales"))
        + ".. api-mapping:: lib.up lib.down\n   :category: usage-differs\n\n   Add one."
    )
    return project.build().reports / "index.html"


def test_a_report_of_2000_findings_is_one_file_that_can_be_filtered(project, page):
    project.library("")
    project.page("\n\n".join(f"COPY-FROM: lib.gone{n % 20}" for n in range(2000)))
    address, requested = (project.build(builder="copyfrom").reports / "index.html").as_uri(), []
    page.on("request", note := lambda request: requested.append(request.url))
    page.goto(address)
    page.remove_listener("request", note)
    findings = page.locator("#findings .item:not([hidden])")
    assert (requested, findings.count()) == ([address], 2000)
    page.fill("[name=q]", "gone19")
    assert findings.count() == 100


def test_a_maintainer_can_work_through_the_report(report, page):
    page.goto(report.as_uri())

    def rows(key):
        return [row.split() for row in page.locator(f"#by-{key} tbody tr").all_inner_texts()]

    assert rows("kind") == [["signature", "80", "80"], ["missing-object", "19", "0"], ["example-output", "1", "1"]]  # fmt: skip
    assert rows("folder") == [[FOLDER, "80", "80"], ["(top)", "20", "1"]]
    causes = page.locator(".group > summary").all_inner_texts()
    assert causes[0].startswith("80 signature") and "'out'" in causes[0]
    patch = page.locator("#fixes a").evaluate("link => link.href")
    assert patch == report.with_name("fixes.patch").as_uri()
    findings, text = page.locator("#findings .item:not([hidden])"), page.locator("[name=q]")
    findings.nth(70).evaluate("item => item.scrollIntoView()")
    text.fill("example-output")
    assert findings.count() == 1 and findings.evaluate(IS_SEEN) and text.evaluate(IS_SEEN)
    marked = findings.locator(".sides :is(del, ins)")
    assert marked.all_inner_texts() == ["2", "1"]
    colours = marked.evaluate_all("all => all.map((e) => getComputedStyle(e).backgroundColor)")
    assert len({*colours, "rgba(0, 0, 0, 0)"}) == 3
    assert len({side.bounding_box()["y"] for side in findings.locator(".sides pre").all()}) == 1

    page.select_option("[name=status]", "known")
    assert page.inner_text(".filters output") == "Nothing found"
    page.click(".clear")
    assert findings.count() == 100 and "?" not in page.url
    page.click("#fixes button")
    assert findings.count() == 81
    page.select_option("[name=folder]", FOLDER)
    assert page.locator("[name=folder]").bounding_box()["width"] > 6 * len(FOLDER)

    page.goto(f"{report.as_uri()}?status=skipped&kind=of-an-earlier-build")
    assert "lib.stale" in page.inner_text("#slowest")
    page.set_viewport_size(PHONE)
    assert page.evaluate(SCROLLING) == []
    cells = page.locator("#unchecked .item:visible td").all()
    assert [cell.bounding_box()["width"] > 300 for cell in cells] == [True] * 4


def test_the_filter_finds_what_a_reviewer_would_paste(report, page):
    page.goto(f"{report.as_uri()}?causes=1")
    for text, expected in {
        "lib.stale": {"findings": 2},
        "'lib.stale'": {},  # Only "Did you mean" has that.
        "[copyfrom.signature] f7": {"findings": 11},
        f"{FOLDER}/index.html": {"findings": 80},
        f"https://example.org/en/latest/{FOLDER}/?highlight=x#lib.f1": {"findings": 80},
        "file:///anywhere/many%20more.html gone1": {"findings": 9},
        "https://example.org/en/latest/index.html": {
            "findings": 2,
            "remarks": 1,
            "unchecked": 2,
            "left": 1,
        },
        "ordinary WORDS": {"unchecked": 1, "left": 1},
        "(int) against": {"remarks": 1},
    }.items():
        page.fill("[name=q]", text)
        shown = page.locator(".item:not([hidden])")
        assert Counter(shown.evaluate_all("all => all.map((e) => e.closest('section').id)")) == expected, text  # fmt: skip
        assert not expected or shown.first.locator("pre, td").first.is_visible(), text


def test_back_reload_and_a_shared_address_keep_the_view(report, page):
    def view():
        seen = "all => all.filter((each) => each.checkVisibility()).map((each) => each.id)"
        opened = page.locator("#findings details[open]").evaluate_all(seen)
        return page.input_value("[name=q]"), page.input_value("[name=kind]"), page.is_checked("[name=causes]"), opened  # fmt: skip

    page.goto(f"{report.as_uri()}?kind=signature&token=kept")
    page.check("[name=causes]")
    assert view() == ("", "signature", True, [])
    page.locator(".group:not(.unmatched) > summary").click()
    finding = page.locator(".item[data-kind=signature]").nth(70)
    finding.locator(".tag").click()
    before, shared = view(), page.url
    assert finding.get_attribute("id") == before[3][-1] and "token=kept" in shared

    with page.expect_navigation():
        finding.locator("a").click()
    assert "lib.f70" in page.inner_text("[role=main]").replace("\n", "")
    for move in (page.go_back, page.reload, lambda: (page.goto("about:blank"), page.goto(shared))):
        move()
        assert view() == before
        wait_to_see(finding)


def test_a_report_links_to_pages_only_where_they_are(report, page):
    folder = report.parents[2]
    shutil.copytree(report.parent, folder / "far/away/alone")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for root in (folder.as_uri(), f"http://127.0.0.1:{server.server_port}"):
            for part, count in (("doctrees/copyfrom-report", 100), ("far/away/alone", 0)):
                page.goto(f"{root}/{part}/index.html")
                page.evaluate("linkToSite()")
                assert page.locator("#findings .item a[href]").count() == count
                assert "index.rst:4" in page.inner_text("#findings")
        server.shutdown()


def test_what_a_reader_copies_from_the_example_site_runs(project, page):
    site = ROOT / "example_docs/quickstart"
    build = project.build(source=site).passes()
    assert {entry["origin"] for entry in build.report["examples"]} == {
        "marker",
        "docstring",
        "page",
    }
    assert build.report["code"] and "agrees" in [m["behavior"] for m in build.report["mappings"]]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    project.env["PYTHONPATH"] = str(site / "src")
    for name, raised in {
        "tutorial": [],
        "examples": ["ValueError: 7 is above 1"],
        "standard-library": [],
        "mappings": [],
    }.items():
        page.goto((build.out / f"{name}.html").as_uri())
        page.wait_for_selector(".copybtn")
        blocks = []
        for button in page.locator(".copybtn").all():
            if not button.evaluate("button => !!button.closest('#leaving-something-out')"):
                button.click(force=True)
                blocks.append(page.evaluate("navigator.clipboard.readText()"))
        assert len(set(blocks)) == len(blocks) > 2
        pasted = (
            f"for block in {blocks!r}:\n"
            "    try: exec(block)\n"
            "    except Exception as error: print(f'{type(error).__name__}: {error}')"
        )
        assert project.run([sys.executable, "-B", "-c", pasted]).stdout.splitlines() == raised


def test_the_exact_name_of_a_page_finds_only_that_page(project, page):
    project.page("")
    for name in ("abs", "abs_", "absolute"):
        project.page("COPY-FROM: math.gone", f"api/{name}.rst")
    page.goto((project.build(builder="copyfrom").reports / "index.html").as_uri())
    for text, count in (("api/abs", 1), ("api/ab", 3)):
        page.fill("[name=q]", text)
        assert page.locator("#findings .item:not([hidden])").count() == count
