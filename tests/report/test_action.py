"""The composite action, with its script steps run against a local remote and a stand-in for gh."""

import os
import shutil
import subprocess

import pytest
import yaml

from ..support.project import ROOT, linux_only
from ..support.runner import Runner

pytestmark = linux_only


@pytest.fixture
def runner(project):
    if not shutil.which("jq"):
        pytest.skip("the stand-in for gh needs jq")
    mark = "<!-- sphinx-copyfrom: docs -->"
    comments = [
        {"id": 0, "issue": 7, "user": {"type": "User", "login": "passer-by"}, "body": mark},
        {"id": 1, "issue": 7, "user": {"type": "Bot", "login": "github-actions[bot]"}, "body": "Coverage"},
    ]  # fmt: skip
    project.examples(f=">>> 1\n1").page("Text.", "other.rst")
    return Runner(project, comments)


def test_a_pull_request_from_its_first_push_to_its_close(project, runner):
    others = runner.comments
    assert runner.run()[0] and runner.git("branch") == ""
    project.edit("lib/lib/__init__.py", ">>> 1", ">>> 2")
    runner.caches.clear()  # A week goes by.
    passed, log = runner.run(7, "opened")
    assert not passed, log
    assert {".nojekyll", "pr-preview/pr-7/_copyfrom/index.html"} <= set(runner.published)
    *kept, ours = runner.comments
    assert kept == others and "New findings (1)" in ours and "Changed pages (1)" in ours
    assert ours.count("## Documentation check") == ours.count("The build failed") == 1
    assert "https://team.github.io/site/pr-preview/pr-7/index.html#copyfrom-" in ours

    # Main moves on, and the pull request takes that in. It must be compared with the new main.
    project.edit("lib/lib/__init__.py", ">>> 2", ">>> 1")
    (project.root / "docs/other.rst").rename(project.root / "docs/moved.rst")
    assert runner.run()[0]
    # Another pull request's preview arrives between this one's clone and its push.
    hook = project.write(
        runner.remote / "hooks/pre-receive",
        """
        #!/bin/sh
        rm "$0"
        unset GIT_DIR GIT_QUARANTINE_PATH GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES
        git -C ../../../rival push --quiet origin gh-pages
        """,
    )
    hook.chmod(0o755)
    runner.git("clone", "--quiet", "-b", "gh-pages", str(runner.remote), "rival", at=project.root)
    rival = project.root / "rival"
    previews = [
        "pr-preview/pr-70/_copyfrom/report.json",
        "pr-preview/pr-71-other-site/_copyfrom/report.json",
        "pr-preview/pr-71/of-another-tool.html",
        "pr-preview/pr-72/_copyfrom/report.json",
    ]
    for name in previews:
        project.write(rival / name, "Another.")
    runner.git("add", ".", at=rival)
    runner.git("commit", "-m", "Another", at=rival)
    passed, log = runner.run(7)
    assert passed and "Attempt 1 to push" in log, log
    *kept, ours = runner.comments
    assert kept == others and "Changed pages (0)" in ours and "New findings" not in ours
    assert "failed" not in ours
    assert "pr-preview/pr-7/moved.html" in runner.published
    assert "pr-preview/pr-7/other.html" not in runner.published

    project.write("bin/closed.txt", "7 71 72")  # A pull request in conflict closes with no run.
    passed, log = runner.run(7, "closed")
    assert passed and "Sphinx" not in log, log
    assert runner.published == [".nojekyll", *previews[:3]]
    assert runner.comments[:2] == others and "preview is removed" in runner.comments[2]

    project.write("bin/closed.txt", "70")
    project.write("docs/conf.py", "raise SystemExit(2)")  # Even a build that stops clears up.
    runner.run()
    assert runner.published == [".nojekyll", *previews[1:3]]


def test_the_comment_tells_of_failures_that_are_no_findings(project, runner):
    project.page(":nothing:`x`", "other.rst")
    project.write(runner.remote / "hooks/pre-receive", "#!/bin/sh\nexit 1").chmod(0o755)
    passed, log = runner.run(7)
    assert not passed and "The job needs 'contents: write'" in log
    phrases = ("The build failed", "could not be published", "0 findings")
    assert [phrase for phrase in phrases if phrase not in runner.comments[2]] == []


def test_a_fork_is_checked_and_nothing_is_written_for_it(project, runner):
    for name in ("shlex", "sphinx"):  # The checkout must not be on sys.path.
        project.write(f"{name}.py", "raise SystemExit(3)")
    passed, log = runner.run(7, head="stranger/site", options="-W -D 'project=Two words'")
    assert passed, log
    assert "Two words" in (project.root / "temp/copyfrom-docs/html/index.html").read_text()
    assert "github.io" not in (project.root / "temp/copyfrom-docs/report/summary.md").read_text()
    assert runner.run(7, "closed", head="stranger/site")[0]
    assert len(runner.comments) == 2 and runner.git("branch") == ""


def test_a_build_that_checks_nothing_fails_and_says_so(project, runner):
    project.conf(extensions=())
    passed, log = runner.run(7, options="")
    assert not passed and "to extensions in conf.py" in log
    assert "stopped before it could report" in runner.comments[2] and runner.git("branch") == ""


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"name": "../x"}, "'name' may hold"),
        ({"preview": "yes"}, "'preview' must be"),
        ({"event": "pull_request_target"}, "Run on pull_request"),
    ],
)
def test_wrong_use_is_refused_before_anything_runs(runner, given, message):
    passed, log = runner.run(7, **given)
    assert not passed and message in log and len(log.splitlines()) == 1


def test_actionlint_takes_the_manuals_workflow_and_the_actions_steps(project):
    program = shutil.which(os.environ.get("ACTIONLINT", "actionlint"))
    if not program:
        pytest.skip("needs actionlint on PATH, or named by ACTIONLINT")
    workflow = (ROOT / "docs/github-workflow.yml").read_text()
    workflow = workflow.replace("OWNER/sphinx-copyfrom@main", "./")
    text = project.write("action.yml", (ROOT / "action.yml").read_bytes()).read_text()
    project.write(".github/workflows/user.yml", workflow)
    # The linter reads only an action's inputs, so it is given the steps as a workflow.
    action = yaml.safe_load(text)
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    project.write(".github/workflows/steps.yml", yaml.safe_dump(steps, width=1000))
    subprocess.run(["git", "init", "--quiet"], cwd=project.root, check=True)
    done = project.run([program])
    assert (done.returncode, done.stdout) == (0, ""), done.stderr

    project.write(".github/workflows/user.yml", workflow.replace("install:", "instal:"))
    assert 'input "instal" is not defined' in project.run([program]).stdout


def test_the_manual_shows_that_workflow_and_every_input():
    manual = (ROOT / "docs/ci.md").read_text()
    assert (ROOT / "docs/github-workflow.yml").read_text() in manual
    inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    assert [name for name in inputs if f"| `{name}` |" not in manual] == []


def test_a_project_with_no_site_has_its_paths_checked(project, runner):
    shutil.rmtree(project.root / "docs")
    project.write("README.md", "```pycon\n>>> 1 + 1\n3\n```\n")
    passed, log = runner.run(7, "opened", paths="README.md lib")
    assert not passed and "README.md:2:1: example-output" in log, log
    assert "New findings (1)" in runner.comments[-1] and runner.git("branch") == ""
    project.edit("README.md", "3", "2")
    assert runner.run(7, paths="README.md lib")[0]
