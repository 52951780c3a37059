"""PaddlePaddle's real pages, unchanged, against the real paddle and torch."""

import json
import re
import shutil
from collections import Counter
from importlib.util import find_spec

import pytest

from measurements import fresh_verdicts, untouched
from sphinx_copyfrom.library.description import Detail
from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.settings import Settings
from sphinx_copyfrom.signatures.live import Live

from ..support.paddle_site import SITE, copy_pages, expand_markers, expected
from ..support.project import ROOT, Project, offline

pytestmark = [
    pytest.mark.paddle,
    pytest.mark.skipif(not SITE.is_dir(), reason="set PADDLE_DOCS to PaddlePaddle's pages"),
    pytest.mark.skipif(
        not (find_spec("paddle") and find_spec("torch")),
        reason="needs paddle and torch: python dev.py paddle",
    ),
]
API = sorted(SITE.glob("api/**/*.rst"))
OPTIMIZER = (
    "docs/mapping/api_difference/distributed/torch.distributed.optim.DistributedOptimizer.md"
)
#: Only a stub denies a parameter of theirs.
STUBBED = ("torch.iinfo", "torch.finfo", "torch.sparse_csr_tensor", "torch.nn.functional.one_hot")
#: The mapping pages that the tests speak of.
NAMED = {
    *STUBBED,
    "pytorch_api_mapping_cn",
    "torch.Tensor.add_",
    "torch.Tensor.resize_",
    "torch.cuda.reset_max_memory_allocated",
    "torch.distributed.optim.DistributedOptimizer",
    "torch.nn.functional.softmin",
}
_GROUP = "paddle.distributed.fleet.base.topology._HYBRID_PARALLEL_GROUP"
#: Rows of signatures.tsv and mappings.tsv that are no faults, and why.
NO_SIGNATURE_FAULTS = {
    "paddle/amp/debugging/DebugMode_cn.rst": "an enum's call is no signature",
    "paddle/distribution/ExponentialFamily_cn.rst": "empty brackets claim nothing of a class",
    "paddle/nn/functional/fold_cn.rst": "a decorator takes kernel_size as an alias",
}
NO_FAULTS = {
    f"{_GROUP}.get_model_parallel_rank": "the group is None until it is set up",
    f"{_GROUP}._mp_degree": "the group is None until it is set up",
    "paddle.Tensor.place.gpu_device_id": "it belongs to the value of a property",
    "torch.no_grad orig_func": "it is a parameter of __new__",
    "torch.Size sizes": "it is positional-only, so its name is the page's to choose",
}


def paddle_project(root, files, **settings):
    project = Project(root).myst(["sphinx_copyfrom.paddle"], baseline="baseline.txt", **settings)
    project.prefix = offline()
    project.page("")
    copy_pages(files, project.root / "docs")
    return project


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    """Build a sample of the pages without replaying calls, unless the whole site is asked for."""
    is_whole = request.config.getoption("--all-pages")
    api, mappings = API, sorted(SITE.glob("mapping/**/*.md"))
    if not is_whole:
        faulty = sorted(SITE / "mapping" / row["page"] for row in expected("mappings"))
        named = (path for path in mappings if path.stem in NAMED)
        api, mappings = API[::25], {*mappings[::20], *faulty[::3], *named}
    project = paddle_project(tmp_path_factory.mktemp("paddle"), [*api, *mappings], replay=is_whole)
    project.first, project.is_whole = project.build(), is_whole
    project.pages = {file.relative_to(SITE / "api").as_posix() for file in api}
    project.mappings = {file.relative_to(SITE / "mapping").as_posix() for file in mappings}
    assert len(project.pages) >= 50 and len(project.mappings) >= 80
    return project


def messages_on(build, page):
    return "\n".join(f["message"] for f in build.findings if f["page"] == page.rpartition(".")[0])


def test_markers_are_filled_and_verdicts_agree(site):
    rows = [row for row in expected("examples") if row["page"] in site.pages]
    kinds = {(f["page"], f["line"]): f["kind"] for f in site.first.findings}
    ours = {(e["page"], e["line"]): e["status"] for e in site.first.report["examples"]}
    assert len(ours) == len(rows)
    differences = []
    for row in rows:
        key = ("api/" + row["page"].removesuffix(".rst"), int(row["line"]))
        verdict = kinds.get(key, ours[key].replace("partial", "passed")).removeprefix("example-")
        if row["lookup"] != "found":
            assert verdict == row["lookup"]
        elif ours[key] == "missing" or verdict != row["verdict"]:
            differences.append((row["ref"], row["verdict"], verdict))
            assert ours[key] != "missing"
    print(differences)
    assert len(differences) <= max(1, len(rows) / 100)
    assert not [
        page for page in site.pages if "COPY-FROM" in site.first.text(f"api/{page[:-4]}.html")
    ]


def test_signature_faults_are_found(site):
    faults = ("missing-object", "not-in-library", "listed-not-in-library", "not-on-page")
    unflagged = set()
    for row in expected("signatures"):
        # By the manual's rules a page may leave out private parameters, and Paddle's `name`.
        optional = ["name"] if row["finding"] == "not-on-page" else []
        wanted = [f"'{n}" for n in row["names"].split() if n[0] != "_" and n not in optional]
        if row["finding"] == "missing-object":
            wanted.append(f"{row['api']} does not exist")
        if row["page"] in site.pages and row["finding"] in faults:
            message = messages_on(site.first, "api/" + row["page"])
            unflagged.update([] if all(text in message for text in wanted) else [row["page"]])
    assert unflagged == NO_SIGNATURE_FAULTS.keys() & site.pages


def test_the_index_has_the_rows_of_the_expanded_one(site):
    expanded = (SITE / "expected/pytorch_api_mapping_cn.expanded.md").read_text(encoding="utf-8")
    theirs = re.findall(r"(?m)^\| (\d+) \| \[`(.*?)`\].*?\|.*?\| (.*?) \|", expanded)
    page = site.first.html("mapping/pytorch_api_mapping_cn")
    rows = [
        [cell.get_text() for cell in row("td")] for row in page.select(".copyfrom-index tbody tr")
    ]
    if site.is_whole:
        assert [(row[0], row[1], row[3]) for row in rows] == theirs and len(rows) == 2530
    ours = [(row[1], row[3]) for row in rows if row[3]]  # An alias may lack its original here.
    in_order = (row[1:] for row in theirs)
    assert len(ours) > 850 and all(row in in_order for row in ours)
    links = [link["href"] for link in page.select(".copyfrom-index a.internal")]
    assert len(links) >= len(site.mappings) - 5 and all(
        (site.first.out / "mapping" / link).exists() for link in links
    )
    twice = [f["ref"] for f in site.first.findings if "indexed twice" in f["message"]]
    assert twice == ["torch.Tensor.resize_", "torch.cuda.reset_max_memory_allocated"]


def test_the_export_agrees_wherever_the_sites_own_is_sound(site):
    exported = json.loads((site.first.reports / "mappings.json").read_bytes())
    ours = {entry.pop("source_file").removeprefix("mapping/"): entry for entry in exported}
    different = [
        theirs
        for theirs in json.loads((SITE / "expected/docs_mappings.json").read_bytes())
        if (page := theirs.pop("source_file")) in site.mappings and ours[page] != theirs
    ]
    # The site's script takes a comment for a name, and does not read full-width punctuation.
    for theirs in different:
        signatures = str([theirs.get(f"{side}_signature") for side in ("src", "dst")])
        assert re.search("'#'|[，”]", signatures), theirs
    assert len(different) <= 9


def test_a_signature_is_known_for_nearly_every_api(site):
    mappings = site.first.report["mappings"]
    names = {m[side] for m in mappings for side in ("source", "target") if m[side]}
    with Libraries(Settings()) as libraries:
        wanted = [name for name in names if name.startswith(("torch.", "paddle."))]
        described = libraries.describe(wanted, Detail.SIGNATURE).values()
    callables = [
        description
        for description in described
        if description.kind in ("class", "function", "method")
    ]
    known = [description for description in callables if Live.of(description).signatures]
    print(f"{len(known)} of {len(callables)}")
    assert len(known) >= 0.95 * len(callables) > len(site.mappings)


def test_mapping_and_conversion_faults_are_found(site):
    unflagged, excused = set(), set()
    for row in (row for row in expected("mappings") if row["page"] in site.mappings):
        excused |= NO_FAULTS.keys() & {f"{row['api']} {row['names']}".strip()}
        wanted = f"'{row['names']}'" if row["names"] else f"{row['api']} does not exist"
        if wanted not in messages_on(site.first, "mapping/" + row["page"]):
            unflagged.add(f"{row['api']} {row['names']}".strip())
    assert unflagged == excused  # So an exemption that is no longer needed fails too.
    conversions = {(c["page"], c["line"]): c for c in site.first.report["conversions"]}
    for row in expected("conversions"):
        if row["verdict"] in ("missing-object", "not-python") and row["page"] in site.mappings:
            if row["page"].endswith("inference_mode.md"):
                continue  # A decorator that is shown alone.
            assert (
                conversions[f"mapping/{row['page'][:-3]}", int(row["line"])]["status"] == "failed"
            )
    by_value = Counter(entry["reason"] for entry in conversions.values())["by value"]
    if site.is_whole:
        assert by_value >= 65
    else:
        statuses = Counter(entry["status"] for entry in conversions.values())
        assert (by_value, statuses) == (
            1,
            {"verified": 1, "unverified": 46, "failed": 8, "skipped": 5},
        )


def test_a_call_overrules_a_stub(site):
    assert not [
        finding["ref"] for finding in site.first.findings if finding["ref"].split(" ")[0] in STUBBED
    ]


@pytest.mark.sweep
def test_adoption(site, tmp_path):
    (site.root / "doctrees/copyfrom-report/report.json").write_text(json.dumps(site.first.report))
    site.accept()
    moved = paddle_project(tmp_path, [])
    for part in ("docs", "doctrees/copyfrom"):
        shutil.copytree(site.root / part, moved.root / part, dirs_exist_ok=True)
    for page in moved.root.glob("docs/api/**/*.rst"):
        page.write_bytes(page.read_bytes().replace(b"\n", b"\n\n\n", 1))  # The label stays first.
    assert moved.build(builder="copyfrom").warnings == []

    added = "docs/mapping/api_difference/Tensor/torch.Tensor.add_.md"
    softmin = "docs/mapping/api_difference/functional/torch.nn.functional.softmin.md"
    moved.edit(OPTIMIZER, "优化器。", "优化器，仅参数名不一致。")
    moved.edit(softmin, "functinal", "functional")
    moved.edit(added, "2 * paddle", "3 * paddle")
    assert sorted(moved.build(builder="copyfrom").warnings) == ["baseline", "conversion", "mapping"]


@pytest.mark.sweep
def test_migrate_restores_the_markers_of_expanded_pages(tmp_path):
    project = paddle_project(tmp_path, API[::30])
    with Libraries(Settings(run=False)) as libraries:
        expanded = expand_markers(project.root / "docs", libraries)

    def pages():
        return {file: file.read_bytes() for file in project.root.glob("docs/**/*.rst")}

    before = pages()
    project.cli("migrate", "docs")
    assert pages() == before
    print(project.cli("migrate", "docs", "--write").stdout.splitlines()[-1], "of", expanded)
    after = pages()
    assert "0 replaced" in project.cli("migrate", "docs", "--write").stdout
    assert pages() == after

    # Expanded once more, the pages are what they were, blank lines aside.
    with Libraries(Settings(run=False)) as libraries:
        expand_markers(project.root / "docs", libraries)
    assert {f: text.split() for f, text in pages().items()} == {
        f: t.split() for f, t in before.items()
    }
    assert (sum(text.count(b"COPY-FROM") for text in after.values()), expanded) == (46, 46)


def test_the_chinese_example_site_builds_clean(tmp_path):
    build = paddle_project(tmp_path, []).build(source=ROOT / "example_docs/paddle").passes()
    assert set(build.statuses()) == {"passed"}
    assert set(build.statuses("mappings") + build.statuses("conversions")) == {"verified"}


@pytest.mark.sweep
def test_forks_give_the_verdicts_of_fresh_interpreters(tmp_path):
    fresh, differing = fresh_verdicts.measure("paddle", tmp_path, 6)
    assert (len(fresh), differing) == (6, {})
    assert "passed" in fresh.values()


@pytest.mark.sweep
def test_a_check_changes_no_file_of_the_project_or_the_home(tmp_path):
    # Other tests use the environment meanwhile, so only `python dev.py untouched` watches it.
    changed, output = untouched.paddle(tmp_path, every=150, environment=None)
    assert changed == []
    assert re.search(r"\d+ passed", output)
