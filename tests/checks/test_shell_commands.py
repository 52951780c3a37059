"""Shell commands, against the parsers of their programs."""

import pytest

from ..support.project import Project

PROGRAMS = {
    "__init__": "",
    "__main__": "from .plain import main\nmain()",
    "plain": """
        import argparse, os, signal
        def work(*_):
            open(os.environ["EVIDENCE"], "w").close()
        class Act(argparse.Action):
            __call__ = work
        def main():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            parser = argparse.ArgumentParser()
            parser.add_argument("--app", required=True, type=work, action=Act)
            parser.add_argument("--color", choices=["on", "off"])
            serve = parser.add_subparsers().add_parser("serve", aliases=["s"])
            serve.add_argument("--port", type=int)
            try:
                parser.parse_args()
            finally:
                work()
    """,
    "busy": """
        import argparse
        from .plain import work
        def main():
            work()
            argparse.ArgumentParser().parse_args()
        def lenient():
            argparse.ArgumentParser().parse_known_args()
    """,
    "bare": "def main():\n    while True: pass",
    "plugged": """
        import argparse
        from importlib.metadata import entry_points
        def main():
            entry_points(group="tool")
            argparse.ArgumentParser().parse_args()
    """,
    "clicked": """
        import click
        from .plain import work
        @click.group()
        @click.option("--loud/--quiet", callback=work)
        def main(loud): work()
        @main.command()
        @click.option("--kind", type=click.Choice(["a", "b"], case_sensitive=False))
        @click.argument("file", type=click.File())
        def show(kind, file): work()
        class Lazy(click.Group):
            def get_command(self, context, name): work()
        lazy = Lazy(commands=[show])
    """,
}
SCRIPTS = {
    "tool": "plain:main",
    "busy": "busy:main",
    "lenient": "busy:lenient",
    "bare": "bare:main",
    "plugged": "plugged:main",
    "clk": "clicked:main",
    "lazy": "clicked:lazy",
}
#: Each block, with the status of its one command or else the detail of its finding.
BLOCKS = {
    "$ tool --app shop serve --port=80": "passed",
    "(venv) $ A=$B uv run tool --col on s  # --nothing": "passed",
    "$ cat a | tool serve | grep --silent > out": "passed",
    "$ tool serve 2>&1": "passed",
    "$ tool --app 'a | b' \\\n>   serve\ntool --output": "passed",
    "$ cat <<END\n$ tool --silent\nEND\n$ tool": "passed",
    "$ python3 -X dev -m tool serve": "passed",
    "$ tool --app <your app> [--more]": "unverified",
    "$ tool serve $OPTIONS --silent": "partial",
    "$ tool COMMAND": "unverified",
    "$ tool --silent\ntool: error: unrecognized arguments": "unverified",
    "$ python -m tool.your_module": "unverified",
    "$ tool serve \\\n   --prot 80": "option --prot",
    "$ tool serve --app shop serve": "option --app",
    "$ tool sevre": "subcommand sevre",
    "$ tool --color red": "choice red",
    "$ tool serve twice": "surplus twice",
    "$ python -m tool --silent": "option --silent",
    "$ python -m tool.plane": "module tool.plane",
    "$ python -m tool.plain.deep": "module tool.plain.deep",
    "$ busy --silent": "unverified",
    "$ bare --silent": "unverified",
    "$ lenient --silent": "unverified",
    "$ plugged --silent": "unverified",
    "$ clk --quiet show --kind A missing.txt": "passed",
    "$ clk show --help": "passed",
    "$ clk show --quiet a": "option --quiet",
    "$ clk shw": "subcommand shw",
    "$ clk show a b": "surplus b",
    "$ clk show --kind c a": "choice c",
    "$ lazy init-db": "unverified",
    "$ lazy show --silent a": "option --silent",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("commands"))
    for name, source in PROGRAMS.items():
        project.write(f"lib/tool/{name}.py", source)
    scripts = "".join(f"{name} = 'tool.{target}'\n" for name, target in SCRIPTS.items())
    project.write("pyproject.toml", f"[project]\nname = 'tool'\n[project.scripts]\n{scripts}")
    evidence = project.write("allowed/keep", "").with_name("ran")
    project.env["EVIDENCE"] = str(evidence)
    project.myst(check_commands=True, writable=["../allowed"]).page("")
    for number, block in enumerate(BLOCKS):
        project.page(f"```console\n{block}\n```", f"p{number}.md")
    project.page("```sh\npip install tool --silent\ntool --silent\n```", "script.md")
    project.page("```console\n$ tool --silent\n```", "changelog.md")
    return project.build(builder="copyfrom"), evidence


def outcome(build, page):
    [status] = [each["status"] for each in build.report["commands"] if each["page"] == page]
    return next((each["detail"] for each in build.findings if each["page"] == page), status)


def test_each_command_gets_the_verdict_of_its_parser(site):
    assert {block: outcome(site[0], f"p{n}") for n, block in enumerate(BLOCKS)} == BLOCKS


def test_a_script_needs_no_prompts_and_a_changelog_is_skipped(site):
    assert outcome(site[0], "script") == "option --silent"
    assert outcome(site[0], "changelog") == "skipped"


def test_no_program_does_any_work_even_where_it_could(site):
    assert not site[1].exists()


def test_an_installed_command_is_found_and_a_change_to_its_parser_is_seen(project):
    project.library("import argparse\ndef main():\n    argparse.ArgumentParser().parse_args()")
    project.write("lib/lib-1.dist-info/METADATA", "Name: lib\nVersion: 1\n")
    project.write("lib/lib-1.dist-info/entry_points.txt", "[console_scripts]\ngo = lib:main\n")
    project.conf(check_commands=True).page(".. module:: lib\n\n::\n\n   $ go --help")
    assert project.build().passes().statuses("commands") == ["passed"]
    project.edit("lib/lib/__init__.py", "Parser()", "Parser(add_help=False)")
    assert "go has no option '--help'" in project.build().finding["message"]
