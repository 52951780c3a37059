"""The index's filters and the HTML report, in a real browser."""

import pytest

from .project import function


@pytest.mark.parametrize("theme", ["alabaster", "furo", "sphinx_rtd_theme"])
def test_the_index_filters_and_fits_a_phone(project, browser, theme):
    long = "a_rather_long_parameter_name"
    project.library("".join(f"def f{n}({long}={n % 2}): ...\n" for n in range(12)))
    mappings = "".join(f".. api-mapping:: lib.f{n} lib.f0\n" for n in range(12))
    project.conf(extra=f"html_theme = {theme!r}").page(f".. api-mapping-index:: lib\n\n{mappings}")
    address = (project.build().passes().out / "index.html").as_uri()

    page = browser.new_page(viewport={"width": 380, "height": 800})
    page.goto(address)
    rows = page.locator(".copyfrom-index tbody tr:visible")
    assert rows.count() == 12
    page.fill(".copyfrom-filter input", "F1")
    assert rows.count() == 3
    page.select_option(".copyfrom-filter select", "Defaults differ")
    assert rows.count() == 2
    assert page.inner_text(".copyfrom-filter output") == "2 / 12"
    assert page.evaluate("document.documentElement.scrollWidth") <= 380

    plain = browser.new_page(java_script_enabled=False)
    plain.goto(address)
    assert plain.locator(".copyfrom-index tbody tr:visible").count() == 12
    assert plain.locator(".copyfrom-filter").count() == 0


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
