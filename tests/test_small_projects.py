"""Each table of cases/*.toml is a whole project, with its right result."""

import tomllib

import pytest

from .project import CASES

PROJECTS = {
    f"{file.stem}-{name}": case
    for file in sorted(CASES.glob("*.toml"))
    for name, case in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
SECTIONS = ("examples", "code", "signatures", "mappings", "conversions")


@pytest.mark.parametrize("name", PROJECTS)
def test_it_gets_the_right_verdict(project, name):
    case = PROJECTS[name]
    for file, text in {"m.py": case.get("lib", ""), **case.get("files", {})}.items():
        project.write(f"lib/{file}", text.encode())
    project.conf(extra=case.get("conf", "")).page(case["page"])
    build = project.build(builder="copyfrom")

    assert build.report, build.stderr
    statuses = {entry["status"] for key in SECTIONS for entry in build.report.get(key, ())}
    if "never" in case:
        assert statuses and case["never"] not in statuses
        return
    wanted = case.get("findings", [])
    assert len(build.warnings) == len(wanted), build.stderr
    assert all(
        kind in either.split("|") for kind, either in zip(build.warnings, wanted, strict=True)
    )
    assert build.status == bool(wanted)
    assert all(text in build.stderr for text in case.get("says", ())), build.stderr
    if "all" in case:
        assert statuses == {case["all"]}
