"""``junit.xml``: a test case for each check, and one for each finding that belongs to none."""

from __future__ import annotations

from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from ..core.findings import Status
from ..core.text import printable
from .data import Report

_NOT_RUN = (Status.SKIPPED, Status.UNVERIFIED, Status.FAILED, Status.MISSING)


def junit(report: Report) -> str:
    findings: dict[tuple[str, int, str], list[dict[str, Any]]] = defaultdict(list)
    for finding in report.json["findings"]:
        findings[finding["page"], finding["line"], finding["ref"]].append(finding)
    root = Element("testsuites", name="sphinx-copyfrom")
    for check in report.results.entries:
        suite = Element("testsuite", name=check)
        for entry in (entry for entry in report.checked if entry["check"] == check):
            _case(suite, entry, findings.pop((entry["page"], entry["line"], entry["name"]), []))
        root.extend([suite] if len(suite) else [])
    others = Element("testsuite", name="findings")
    for group in findings.values():
        _case(others, {**group[0], "name": group[0]["ref"]}, group)
    root.extend([others] if len(others) else [])
    for holder in (root, *root):
        for key, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            holder.set(key, str(sum(1 for _ in holder.iter(tag))))
        holder.set("errors", "0")
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _case(suite: Element, entry: dict[str, Any], findings: list[dict[str, Any]]) -> None:
    case = SubElement(
        suite,
        "testcase",
        classname=printable(entry["page"]) or "site",
        name=printable(f"{entry['name']} (line {entry['line']})"),
        time=str(entry.get("seconds", 0)),
    )
    if new := [finding for finding in findings if not finding["known"]]:
        text = printable("\n\n".join(finding["message"] for finding in new))
        SubElement(case, "failure", type=new[0]["kind"], message=text.split("\n")[0]).text = text
    elif findings:
        # It neither passed nor fails the build.
        SubElement(case, "skipped", message=f"known {findings[0]['kind']} finding")
    elif entry["status"] in _NOT_RUN:
        SubElement(case, "skipped", message=printable(f"{entry['status']}: {entry['reason']}"))
