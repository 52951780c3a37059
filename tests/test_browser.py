"""Indexes, previews and the HTML report, in a real browser."""

import functools
import http.server
import shutil
import sys
import threading

import pytest

from .project import ROOT, function

THEMES = ["alabaster", "furo", "sphinx_rtd_theme"]
PHONE, DESK = {"width": 380, "height": 800}, {"width": 1280, "height": 800}
#: The elements round tables and boxes whose content is wider than they are.
SCROLLING = """() => [...document.querySelectorAll("html, div:has(table), .copyfrom-finding pre")]
    .filter((each) => each.scrollWidth > each.clientWidth)
    .filter((each) => each.matches("html, pre") || getComputedStyle(each).overflowX != "visible")
    .map((each) => each.className || each.tagName)"""
LONG = "a_rather_long_name_" * 2


def in_sight(locator):
    return 0 <= locator.bounding_box()["y"] < 750


@pytest.mark.parametrize("theme", THEMES)
def test_a_page_has_one_search_and_its_tables_fit(project, browser, theme):
    for name in ("one", "two"):
        project.library("".join(f"def {LONG}f{n}({LONG}={n % 2}): ...\n" for n in range(6)), name)
    mappings = [f".. api-mapping:: {m}.{LONG}f{n} one.{LONG}f0\n" for m in ("one", "two") for n in range(6)]  # fmt: skip
    rows = "".join(
        f"| NOT-IMPLEMENTED-ITEM(`three.nn.functional.{LONG}{n}`, https://example.org, 备注) |\n"
        for n in range(2)
    )
    project.myst(["sphinx_copyfrom.paddle"], f"html_theme = {theme!r}", replay=False)
    project.page("".join(mappings), "mappings.rst")
    project.page(
        "[To two](#two)\n\n## One\n\n```{api-mapping-index} one\n```\n\n"
        "(two)=\n## Two\n\n```{api-mapping-index} two\n```\n\n"
        f"## Three\n\n| 序号 | a | b | 分类 | 备注 |\n|-|-|-|-|-|\n{rows}",
        "index.md",
    )
    out = project.build().passes().out
    address = (out / "index.html").as_uri()

    page = browser.new_page()
    for size in (PHONE, DESK):
        page.set_viewport_size(size)
        for name in ("mappings.html", "index.html"):
            page.goto((out / name).as_uri())
            assert page.evaluate(SCROLLING) == []
        for cell in page.locator(".copyfrom-index td:last-child").all():
            box = cell.bounding_box()
            assert box["x"] + box["width"] <= size["width"]
    links = page.locator(".copyfrom-index a", has_text="Details")
    assert [link.bounding_box()["height"] < 30 for link in links.all()] == [True] * 12  # One line.
    rows = page.locator(".copyfrom-index tbody tr:visible")
    assert (page.locator(".copyfrom-filter").count(), rows.count()) == (1, 14)
    page.fill(".copyfrom-filter input", "THREE.nn")
    assert rows.count() == 2 and page.locator("section h2:visible").count() == 1
    page.click("text=To two")
    page.wait_for_selector("#two:visible")
    page.fill(".copyfrom-filter input", "two.")
    page.select_option(".copyfrom-filter select", "Defaults differ")
    assert (rows.count(), page.inner_text(".copyfrom-filter output")) == (3, "3 / 14")
    with page.expect_navigation():
        rows.locator("a").first.click()
    page.go_back()
    assert (page.input_value(".copyfrom-filter input"), rows.count()) == ("two.", 3)

    plain = browser.new_page(java_script_enabled=False)
    plain.goto(address)
    assert plain.locator(".copyfrom-index tbody tr:visible").count() == 14
    assert plain.locator(".copyfrom-filter").count() == 0
    assert plain.evaluate(SCROLLING) == []


@pytest.mark.parametrize("theme", THEMES)
def test_a_preview_leads_from_every_page_to_the_report_and_back_to_a_box(project, browser, theme):
    project.conf(extra=f"html_theme = {theme!r}", preview_url="https://example.org/pr/7")
    project.examples(f=f">>> raise ValueError({LONG * 3!r})").page("See COPY-FROM: lib.f.")
    project.page("Text.\n\n" * 60 + "COPY-FROM: lib.f\n\n" + "Text.\n\n" * 60, "api/f.rst")
    project.write("docs/base.json", '{"pages": {}}')
    out = project.build("-Dcopyfrom_compare_to=base.json").out

    page = browser.new_page(viewport=PHONE)
    for name in ("search", "genindex", "api/f", "index"):
        page.goto((out / f"{name}.html").as_uri())
        bar = page.locator(".copyfrom-preview")
        # One of the two was found only after the pages were written.
        assert "2 findings." in bar.inner_text()
        targets = bar.locator("p a").evaluate_all("links => links.map((link) => link.href)")
        report = (out / "_copyfrom/index.html").as_uri()
        assert targets == [f"{report}#{part}" for part in ("totals", "changed", "findings")]
    assert "1 example (1 failed); 2 findings." in bar.inner_text()
    assert bar.locator("li a").all_inner_texts() == ["api/f", "index"]
    bar.get_by_text("Report").click()
    page.wait_for_selector("#findings")
    assert page.evaluate(SCROLLING) == []
    assert "api/f is new." in page.inner_text("#changed")
    assert page.inner_text(".cards h2") == "1 example"
    page.click(".item[data-kind=example-error] a")
    box = page.locator(".copyfrom-finding:target")
    box.wait_for()
    page.wait_for_function("document.querySelector(':target').getBoundingClientRect().top < 700")
    assert in_sight(box) and page.evaluate("scrollY") > 1000
    size = box.locator("pre").evaluate("pre => getComputedStyle(pre).fontSize")
    assert float(size.removesuffix("px")) >= 13 and page.evaluate(SCROLLING) == []


def test_a_maintainer_can_work_through_the_report(project, browser):
    project.conf(check_signatures=True).library(
        "".join(f"def f{n}(x, out=None): ...\n" for n in range(80))
        + function("wrong", ">>> 'same', 1\n('same', 2)")
        + function("off", f">>> 1  # doctest: +SKIP('{'a reason of many ordinary words ' * 3}')")
    )
    project.page("\n\n".join(f".. py:function:: lib.f{n}(x)" for n in range(80)), "api/all.rst")
    project.page("\n\n".join(f"COPY-FROM: lib.{name}" for name in ("wrong", "off", "xx", "yy")))
    build = project.build()
    page = browser.new_page(viewport=DESK)
    page.goto((build.reports / "index.html").as_uri())

    def rows(key):
        return [row.split() for row in page.locator(f"#by-{key} tbody tr").all_inner_texts()]

    assert rows("kind") == [["signature", "80", "80"], ["missing-object", "2", "0"], ["example-output", "1", "1"]]  # fmt: skip
    assert rows("folder") == [["api", "80", "80"], ["(top)", "3", "1"]]
    causes = page.locator(".group > summary").all_inner_texts()
    assert len(causes) == 3 and causes[0].startswith("80 signature") and "'out'" in causes[0]
    findings = page.locator("#findings .item:visible")
    page.click("text=Causes only")
    assert findings.count() == 0
    page.click("text=All findings")
    page.click("#fixes button")
    assert findings.count() == 81
    page.select_option("select[data-key=fix]", "")

    page.locator("#findings .item").nth(70).scroll_into_view_if_needed()
    page.locator("#findings input").press_sequentially("wrong")
    assert (
        findings.count() == 1 and in_sight(findings) and in_sight(page.locator("#findings input"))
    )
    findings.locator(".tag").click()
    marked = findings.locator(".sides :is(del, ins)")
    assert marked.all_inner_texts() == ["2", "1"]
    colours = marked.evaluate_all("all => all.map((e) => getComputedStyle(e).backgroundColor)")
    assert len({*colours, "rgba(0, 0, 0, 0)"}) == 3

    with page.expect_navigation():
        findings.locator("a").click()
    page.go_back()
    assert (page.input_value("#findings input"), findings.count()) == ("wrong", 1)

    page.set_viewport_size(PHONE)
    assert page.evaluate(SCROLLING) == []
    assert all(cell.bounding_box()["width"] > 300 for cell in page.locator("#unchecked td").all())


def test_a_report_links_to_pages_only_where_they_are(project, browser):
    build = project.examples(f=">>> 1/0").build()
    shutil.copytree(build.reports, project.root / "far/away/alone")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=project.root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        for root in (project.root.as_uri(), f"http://127.0.0.1:{server.server_port}"):
            for folder, count in (("doctrees/copyfrom-report", 1), ("far/away/alone", 0)):
                page.goto(f"{root}/{folder}/index.html")
                page.evaluate("linkToSite()")
                assert page.locator("#findings a[href]").count() == count
                assert "index.rst:4" in page.inner_text("#findings")
        server.shutdown()


def test_the_report_is_usable_with_2000_findings(project, browser):
    project.library(
        function("wrong", ">>> 1\n2") + function("off", ">>> 1  # doctest: +SKIP('why')")
    )
    project.conf(baseline="baseline.txt").page("COPY-FROM: lib.wrong\n\nCOPY-FROM: lib.off")
    project.build()
    project.accept()
    project.page("\n\n".join(f"COPY-FROM: lib.gone{n}" for n in range(1999)), "many.rst")
    report = project.build().reports / "index.html"

    page = browser.new_page()
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(report.as_uri())
    assert requested == [report.as_uri()]
    findings = page.locator("#findings .item:visible")
    assert findings.count() == 2000
    page.fill("#findings input", "gone199")
    assert findings.count() == 10
    page.fill("#findings input", "")
    page.select_option("#findings [data-key=status]", "known")
    assert findings.count() == 1
    page.select_option("#findings [data-key=kind]", "missing-object")
    assert findings.count() == 0
    page.select_option("#findings [data-key=kind]", "example-output")

    findings.locator(".tag").click()
    expected, actual = findings.locator(".sides pre").all()
    assert (expected.inner_text(), actual.inner_text()) == ("2", "1")
    assert expected.bounding_box()["y"] == actual.bounding_box()["y"]
    assert "+SKIP: why" in page.inner_text("#unchecked")
    assert "lib.wrong" in page.inner_text("#slowest")
    findings.locator("a").click()
    assert page.inner_text("h1").startswith("Title")


def test_what_a_reader_copies_from_the_example_site_runs(project, browser):
    site = ROOT / "example_docs/quickstart"
    build = project.build(source=site).passes()
    assert {entry["origin"] for entry in build.report["examples"]} == {
        "marker",
        "docstring",
        "page",
    }
    assert build.report["code"] and "agrees" in [m["behavior"] for m in build.report["mappings"]]
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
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
