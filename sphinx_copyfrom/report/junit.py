"""``junit.xml``: a test case for each check, and one for each finding that belongs to none."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

from ..core.findings import Finding, Place, Status
from ..core.text import printable
from ..engine.check import Entry
from .data import Report
from .totals import nouns_of

_FAULTY = (Status.FAILED, Status.MISSING)
_NOT_RUN = (Status.SKIPPED, Status.UNVERIFIED, *_FAULTY)


@dataclass
class _Case:
    place: Place
    name: str
    entry: Entry | None = None
    findings: list[Finding] = field(default_factory=list)


def junit(report: Report) -> str:
    root = Element("testsuites", name="sphinx-copyfrom")
    # GitLab knows a test by its class and name, and ignores all but the first that share them.
    # So a name holds no line, which would make a moved failure a new one, and is never used twice.
    seen: Counter[tuple[str, str]] = Counter()
    for name, cases in _suites(report).items():
        suite = SubElement(root, "testsuite", name=name)
        for case in cases:
            seen[key := (case.place.page, case.name)] += 1
            _add(suite, case, f" ({seen[key]})" if seen[key] > 1 else "", report)
    for holder in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            holder.set(total, str(sum(1 for _ in holder.iter(tag))))
        holder.set("errors", "0")
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _suites(report: Report) -> dict[str, list[_Case]]:
    nouns = nouns_of(report.results)
    suites = {
        section: [_Case(each.place, f"{nouns[section][0]} {each.ref}", each) for each in entries]
        for section, entries in report.results.entries.items()
        if entries
    }
    at: dict[tuple[Place, str], _Case] = {}
    faulty: dict[tuple[str, str, str], list[_Case]] = defaultdict(list)
    for case in sorted((c for cases in suites.values() for c in cases), key=lambda c: c.place):
        assert case.entry
        at.setdefault((case.place, case.entry.ref), case)
        if case.entry.status in _FAULTY:
            faulty[case.place.page, case.place.path, case.entry.ref].append(case)
    for finding in report.findings:
        place, key = finding.place, (finding.place, finding.ref)
        if key not in at:
            # A finding may point at a line inside what was checked.
            near = faulty.get((place.page, place.path, finding.ref), [])
            if above := bisect_right(near, place.line, key=lambda case: case.place.line):
                at[key] = near[above - 1]
            else:
                at[key] = _Case(place, f"{finding.kind} finding {finding.ref}".rstrip())
                suites.setdefault("findings", []).append(at[key])
        at[key].findings.append(finding)
    return suites


def _add(suite: Element, case: _Case, number: str, report: Report) -> None:
    entry = case.entry
    element = SubElement(
        suite,
        "testcase",
        classname=printable(case.place.page) or "site",
        name=printable(case.name) + number,
        file=printable(report.file(case.place)),
        line=str(case.place.line),
        time=str((entry and entry.keys.get("seconds")) or 0),
    )
    if new := [finding for finding in case.findings if report.status(finding) == "new"]:
        first = printable(new[0].message.partition("\n")[0])
        # GitLab shows the text alone, so the place is there too.
        texts = (
            f"{report.file(f.place)}:{f.place.line}: {f.message}\n{report.advice.get(f, '')}"
            for f in new
        )
        failure = SubElement(element, "failure", type=str(new[0].kind), message=first)
        failure.text = printable("\n\n".join(text.rstrip() for text in texts))
    elif case.findings:  # It neither passed nor fails the build.
        finding = case.findings[0]
        SubElement(element, "skipped", message=f"{report.status(finding)} {finding.kind} finding")
    elif entry and entry.status in _NOT_RUN:
        SubElement(element, "skipped", message=printable(f"{entry.status}: {entry.reason}"))
