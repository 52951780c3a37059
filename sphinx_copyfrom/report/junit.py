"""Render ``junit.xml``: a test case for each checked item, and one for each other finding."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

from ..core.text import printable
from ..engine.check import Entry
from ..model.findings import Finding, Place, Status
from .data import Report
from .totals import BLOCKS, counted, nouns_of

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
    # GitLab identifies a test by its class and name, and ignores duplicates. So each name is made
    # unique. A name holds no line number, which would make a moved failure look new.
    seen: Counter[tuple[str, str]] = Counter()
    for name, cases in _suites(report).items():
        suite = SubElement(root, "testsuite", name=name)
        for case in cases:
            key = case.place.page, case.name
            seen[key] += 1
            _add_case(suite, case, f" ({seen[key]})" if seen[key] > 1 else "", report)
    _add_coverage(root, report)
    for holder in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            holder.set(total, str(sum(1 for _ in holder.iter(tag))))
        holder.set("errors", "0")
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _suites(report: Report) -> dict[str, list[_Case]]:
    """Return the test cases by section, with each finding attached to the case that it is about."""
    nouns = nouns_of(report.results)
    suites = {
        section: [
            _Case(entry.place, f"{nouns[section][0]} {report.title(entry)}", entry)
            for entry in entries
        ]
        for section, entries in report.results.entries.items()
        if entries
    }

    def subject(place: Place, ref: str) -> tuple[str, str, str]:
        """Return the key that matches a finding with an entry.

        The key has the file's name and not its path, since only a finding's path has been traced
        from the installed file to the checkout.
        """
        return place.page, report.name(place.path), ref

    case_at: dict[tuple[tuple[str, str, str], int], _Case] = {}
    faulty: dict[tuple[str, str, str], list[_Case]] = defaultdict(list)
    for case in sorted((c for cases in suites.values() for c in cases), key=lambda c: c.place):
        assert case.entry
        case_at.setdefault((subject(case.place, case.entry.ref), case.place.line), case)
        if case.entry.status in _FAULTY:
            faulty[subject(case.place, case.entry.ref)].append(case)
    for finding in report.findings:
        place = finding.place
        if (key := (subject(place, finding.ref), place.line)) not in case_at:
            # A finding may point at a line inside what was checked.
            near = faulty.get(key[0], [])
            if above := bisect_right(near, place.line, key=lambda case: case.place.line):
                case_at[key] = near[above - 1]
            else:
                case_at[key] = _Case(place, f"{finding.kind} finding {finding.ref}".rstrip())
                suites.setdefault("findings", []).append(case_at[key])
        case_at[key].findings.append(finding)
    return suites


def _add_case(suite: Element, case: _Case, number: str, report: Report) -> None:
    """Add a test case to a suite. ``number`` is the suffix that makes its name unique."""
    entry = case.entry
    element = SubElement(
        suite,
        "testcase",
        classname=printable(case.place.page) or "site",
        name=printable(case.name) + number,
        file=printable(report.name(case.place.path)),
        line=str(case.place.line),
        time=str((entry and entry.keys.get("seconds")) or 0),
    )
    if new := [finding for finding in case.findings if report.status(finding) == "new"]:
        first = printable(new[0].message.partition("\n")[0])
        # GitLab shows the text alone, so the place is there too.
        texts = (f"{report.where(f.place)}: {f.message}\n{report.advice.get(f, '')}" for f in new)
        failure = SubElement(element, "failure", type=str(new[0].kind), message=first)
        failure.text = printable("\n\n".join(text.rstrip() for text in texts))
    elif case.findings:  # The case neither passed nor fails the build.
        finding = case.findings[0]
        _skip(element, f"{report.status(finding)} {finding.kind} finding", finding.message)
    elif entry and entry.status in _NOT_RUN:
        _skip(element, f"{entry.status}: {entry.reason}")


def _add_coverage(root: Element, report: Report) -> None:
    """Add the counts of blocks as properties, and a skipped test for each reason to leave one.

    The skipped tests are for GitLab, which reads no properties.
    """
    counts = report.results.coverage.counts()
    if not counts["shown"]:
        return
    suite = SubElement(root, "testsuite", name="coverage")
    properties = SubElement(suite, "properties")
    for name, count in counts.items():
        SubElement(properties, "property", name=name, value=str(count))
    for reason, places in report.left.items():
        name = printable(f"blocks left alone: {reason}")
        case = SubElement(suite, "testcase", classname="site", name=name, time="0")
        _skip(case, f"{counted(len(places), BLOCKS)}: {reason}", *map(report.where, places))


def _skip(case: Element, reason: str, *more: str) -> None:
    """Mark a test case as skipped.

    The reason is given twice, since some readers show only the attribute, and GitLab only the text.
    """
    skipped = SubElement(case, "skipped", message=printable(reason))
    skipped.text = printable("\n".join([reason, *more]))
