"""Guide a reviewer through a preview, with a bar on every page and a banner on changed ones."""

from __future__ import annotations

import json
import shutil
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from ..core import files
from ..core.text import Phrase, printable
from ..report.changes import PageChange
from ..report.data import PUBLISHED, Report, by_page
from ..report.page import SiteLinks, html
from ..report.totals import checked_phrase, findings_phrase
from .boxes import pages_in
from .nodes import code, paragraph, preformatted
from .state import Build, builds

_ASSETS = Path(__file__).with_name("preview_static")
_MOST_LISTED_PAGES = 20
_PREVIEW = Phrase("Preview", "预览")
_ON_THIS_PAGE = Phrase("Findings on this page: ", "本页的问题：")
_WHOLE_SITE = Phrase("Whole site: ", "全站：")
_LINKS = {
    "#totals": Phrase("Totals", "总计"),
    "#changed": Phrase("Changed pages", "有改动的页面"),
    "#findings": Phrase("Report", "报告"),
}
_BANNERS = {
    "added": Phrase("This page is new in this preview.", "本页是此预览中新增的页面。"),
    "source": Phrase("This page is edited in this preview.", "本页在此预览中有改动。"),
    "library": Phrase(
        "This page differs in this preview, because what it takes from the library has changed.",
        "本页在此预览中因库的变化而有改动。",
    ),
    "broken": Phrase(
        "This page is not edited in this preview, but it has a new finding.",
        "本页在此预览中没有改动，但出现了新的问题。",
    ),
}
_DELETED = Phrase(" (deleted)", "（已删除）")


def _preview(app: Sphinx) -> Build | None:
    build = builds.get(app.env)
    return build if build and build.is_preview else None


def add_banner(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Put a banner at the top of a page that differs from the base build."""
    if (build := _preview(app)) and build.report.changes:
        for page, tree in pages_in(doctree, docname).items():
            if page in build.report.changes:
                tree.insert(0, _banner(build.report.changes[page], app.config.language))


def _banner(change: PageChange, language: str) -> nodes.admonition:
    title, text = _PREVIEW.in_language(language), _BANNERS[change.why].in_language(language)
    banner = nodes.admonition("", nodes.title(title, title), paragraph(text))
    banner["classes"] += ["note", "copyfrom-banner"]
    for difference in change.differences:
        note, label = printable(difference.note), printable(difference.label)
        banner += paragraph(nodes.strong(note, note) if note else code(label))
        banner += preformatted(printable(difference.diff), "diff")
    return banner


def add_bar(app: Sphinx, name: str, template: str, context: dict[str, Any], tree: object) -> None:
    """Add the preview's bar to an HTML page.

    Only the home page holds figures, so that a new finding does not rewrite every page.
    """
    build = _preview(app)
    if not build or app.builder.name == "epub" or "pathto" not in context:
        return
    language, pathto = app.config.language, context["pathto"]
    folder = escape(pathto(f"{PUBLISHED}/index.html", True).removesuffix("index.html"))
    links = " · ".join(
        f'<a href="{folder}index.html{fragment}">{words.in_language(language)}</a>'
        for fragment, words in _LINKS.items()
    )
    totals = pages = page_findings = ""
    if name in build.report.digests and app.builder.name != "singlehtml":
        page_findings = (
            f'<p hidden data-page="{escape(name)}">{_ON_THIS_PAGE.in_language(language)}</p>'
        )
    if name == app.config.root_doc:
        totals = escape(checked_phrase(build.report.results).in_language(language))
        changed = list(build.report.changes)
        items = [
            f'<li><a href="{escape(pathto(page))}">{escape(page)}</a></li>'
            if page in build.report.pages
            else f"<li>{escape(page)}{_DELETED.in_language(language)}</li>"
            for page in changed[:_MOST_LISTED_PAGES]
        ]
        if len(changed) > len(items):
            items.append(f'<li><a href="{folder}index.html#changed">…</a></li>')
        heading = f"{_LINKS['#changed'].in_language(language)} ({len(changed)})"
        pages = f"<p>{heading}</p><ul>{''.join(items)}</ul>" if items else ""
    bar = (
        '<nav class="copyfrom-preview">'
        f"<p><strong>{_PREVIEW.in_language(language)}</strong> {links}"
        f"</p>{page_findings}"
        f'<p hidden class="copyfrom-totals">{_WHOLE_SITE.in_language(language)}{totals}</p>'
        f"{pages}</nav>"
    )
    # The index and the search page have no body of their own. There the script places the bar.
    bar_attribute = "" if "body" in context else f' data-bar="{escape(bar)}"'
    if not bar_attribute:
        context["body"] = f"{bar}\n{context['body']}"
    context["metatags"] = (
        f'{context.get("metatags", "")}\n<link rel="stylesheet" href="{folder}preview.css">\n'
        f'<script defer src="{folder}preview.js"{bar_attribute}></script>\n'
    )


def publish(report: Report, folder: Path, outdir: Path, language: str) -> None:
    """Put the report into a preview's site, and take it out of any other."""
    published = outdir / PUBLISHED
    if not report.preview_url:
        if published != folder and (published / "report.json").exists():
            shutil.rmtree(published)
        return
    if published != folder:
        files.write(published / "index.html", html(report, SiteLinks("../")))
        for name in ("report.json", "fixes.patch"):
            shutil.copyfile(folder / name, published / name)
    files.write(published / "preview.css", (_ASSETS / "preview.css").read_bytes())
    script = (_ASSETS / "preview.js").read_text(encoding="utf-8")
    findings = by_page(report.findings)
    counts = {page: [len(findings[page]), report.addresses.get(page)] for page in findings}
    found = {"site": findings_phrase(report).in_language(language), "pages": counts}
    files.write(published / "preview.js", script.replace("FOUND", json.dumps(found)))
