"""What fails only because it illustrates is skipped, and what looks like it still fails."""

from .test_shown_doctest import marked, of_page, places

LIBRARY = """
    import warnings

    class Unbound(Exception):
        pass

    class Table:
        def save(self):
            raise Unbound("no database")

    def ask():
        try:
            return input()
        except EOFError:
            raise SystemError("aborted") from None

    def port(text):
        return int(text)

    def go():
        warnings.warn("too fast", RuntimeWarning, stacklevel=2)
        return 1
"""


def block(language, *lines):
    return f"```{language}\n" + "\n".join(lines) + "\n```\n\n"


def session(*lines):
    return block("pycon", *lines)


WARNED = "<stdin>:1: RuntimeWarning: too fast"
#: Each page, and the status of each of its examples.
PAGES = {
    "input": (session(">>> name = lib.ask()", ">>> name", "'Ada'"), "skipped"),
    "pickle": (session(">>> import pickle", ">>> pickle.loads(b'')  # fails"), "failed"),
    "own": (session(">>> from my_shop import cart") + session(">>> cart.total"), "skipped skipped"),
    "placeholder": (
        session(">>> lib.port('<your port>')")
        + session(">>> lib.port(...)")
        + session(">>> len('...')", "3")
        + session(">>> lib.prot('...')  # fails")
        + session(">>> lib.port(txt='...')  # fails")
        + session(">>> lib.port('<b>')  # fails"),
        "skipped skipped passed failed failed failed",
    ),
    "transcript": (
        block("pytb", ">>> theirs()", "SystemExit: 2")
        + block("console", "$ python -m lib", ">>> shell.ready", "True")
        + block("console", "$ python -m lib", ">>> 1", "1")
        + block("text", ">>> about to run one step", "done")
        + block("console", "$ pip install lib", "$ python", ">>> 1  # fails", "2")
        + session(">>> about to run one step  # fails"),
        "skipped skipped passed skipped failed failed",
    ),
    "sketch": (
        block("python", "table = lib.Table()")
        + session(">>> table.safe()  # fails", "1")
        + session(">>> table.save()")
        + session(">>> lib.Table().save()  # fails"),
        "failed skipped failed",
    ),
    "warning": (
        session(">>> lib.go()", WARNED, "  lib.go()", "1")
        + session(">>> 1", WARNED, "1")
        + session(">>> lib.go()  # fails", WARNED, "2"),
        "passed partial failed",
    ),
    "shadow": (session(">>> lib = 'mine'") + session(">>> lib.upper()", "'MINE'"), "passed passed"),
    "maker": (session(">>> word, number = 'a', 1"), "passed"),
    "helped": (session(">>> word.upper()  # fails", "'A'"), "failed"),
    "unhelped": (session(">>> number.upper()  # fails", "'A'"), "failed"),
}


def test_only_a_failure_that_the_page_did_not_mean_is_a_finding(project):
    project.myst(check_examples=True).library(LIBRARY)
    project.page(".. module:: lib")
    for name, (text, _) in PAGES.items():
        project.page(text, f"{name}.md")
    for build in (project.build(builder="copyfrom") for _ in ("cold", "warm")):
        assert {name: " ".join(of_page(build, name)) for name in PAGES} == {
            name: statuses for name, (_, statuses) in PAGES.items()
        }
        assert places(build) == marked(project)
        advised = [f["page"] for f in build.findings if "copyfrom_continue" in f["message"]]
        assert advised == ["helped"]
        guesses = {name for e in build.report["examples"] for name in e.get("excused_by", ())}
        assert guesses == {
            "readers-package",
            "placeholder-argument",
            "transcript",
            "sketched-setup",
        }


def test_what_the_machine_lacks_is_listed_after_the_faults(project):
    lacking = session(">>> import plotting") + session(
        ">>> import locale", ">>> locale.setlocale(locale.LC_ALL, 'xx_YY')"
    )
    project.write("README.md", lacking + session(">>> import json.gone"))
    done = project.cli("check", "README.md", "--report", "report")
    assert done.returncode == 1
    written = (
        (project.root / "report" / name).read_text() for name in ("summary.md", "index.html")
    )
    for text in (done.stdout, *written):
        faults, _, machine = text.partition("What this machine lacks")
        assert "import json.gone" in faults and "import json.gone" not in machine
        assert "plotting is not installed" in machine and "xx_YY" in machine
        assert "xx_YY" not in faults
