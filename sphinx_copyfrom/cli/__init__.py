"""The ``sphinx-copyfrom`` command: its argument parser and its entry point."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from .. import __version__

__all__ = ["main"]


def _parser() -> argparse.ArgumentParser:
    # -c may stand before or after the subcommand.
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "-c",
        dest="confdir",
        metavar="CONFDIR",
        type=Path,
        default=argparse.SUPPRESS,
        help="take the settings from the conf.py in this folder",
    )
    parser = argparse.ArgumentParser(
        prog="sphinx-copyfrom",
        parents=[common],
        epilog="Exit status: 0 fine, 1 findings, 2 wrong usage or a site that cannot be built.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, parents=[common], help=summary, description=summary)

    def site_command(name: str, summary: str) -> argparse.ArgumentParser:
        subparser = command(name, summary)
        subparser.add_argument(
            "paths",
            metavar="PATH",
            type=Path,
            nargs="*",
            help="a site, or pages, modules and folders; by default the working directory",
        )
        subparser.add_argument(
            "--changed",
            metavar="REV",
            nargs="?",
            const="HEAD",
            help="only what the changes since a git revision (default HEAD) or in A...B can break",
        )
        subparser.add_argument(
            "--force-exclude",
            action="store_true",
            help="check what a change to the named files can break, as hooks need",
        )
        subparser.add_argument(
            "-D",
            dest="defines",
            metavar="NAME=VALUE",
            action="append",
            default=[],
            help="override a setting of conf.py",
        )
        return subparser

    subparser = site_command("check", "check a site, some of its pages, or files outside any site")
    subparser.add_argument("--all", action="store_true", help="print every finding, however many")
    subparser.add_argument(
        "--output-format",
        choices=("full", "concise", "json", "github", "sarif"),
        default="full",
        help="how to print the findings (default: full)",
    )
    subparser.add_argument(
        "-v", "--verbose", action="store_true", help="say why each example ran or was skipped"
    )
    subparser.add_argument(
        "--no-cache", action="store_true", help="read every page and run every example again"
    )
    subparser.add_argument("--report", metavar="DIR", type=Path, help="write the report there")
    subparser.add_argument(
        "--python", metavar="PATH", default="", help="try the libraries of another environment"
    )
    subparser.add_argument(
        "--compare-to",
        metavar="REPORT_JSON",
        type=Path,
        help="list what has changed since that report",
    )
    subparser.add_argument(
        "--watch", action="store_true", help="check again whenever a file is saved"
    )
    subparser = site_command("fix", "correct the findings that have one mechanical fix")
    subparser.add_argument(
        "--only", metavar="KIND,...", help="fix only these kinds, such as signature"
    )
    subparser.add_argument(
        "--write", action="store_true", help="change the files; else print a diff"
    )
    subparser = site_command("accept", "check, and write the findings to the baseline")
    subparser.epilog = (
        "`accept REPORT_JSON BASELINE` takes the findings of an earlier build instead."
    )
    subparser = command(
        "explain", "print what a kind of finding means, with a wrong and a corrected example"
    )
    subparser.add_argument(
        "kind",
        metavar="KIND",
        nargs="?",
        help="such as example-output; without it, the kinds are listed",
    )
    subparser = command("debug", "run one example in the foreground, and open pdb where it fails")
    subparser.add_argument("place", metavar="FILE:LINE", help="as a finding gives it")
    subparser = command("show", "print what a marker would copy, or why it cannot")
    subparser.add_argument("ref", metavar="REF", help="dotted.name[:selector]")
    subparser.add_argument("--run", action="store_true", help="also run it")
    subparser = command(
        "map",
        "print a draft api-mapping, or for two releases (numpy@1 numpy) a draft upgrade guide",
    )
    subparser.add_argument("source", metavar="SOURCE")
    subparser.add_argument("target", metavar="TARGET")
    subparser = command("draft", "print a first page for an object of the library")
    subparser.add_argument("ref", metavar="REF", help="the object's dotted name")
    subparser.add_argument(
        "--markdown", action="store_true", help="write MyST Markdown instead of reST"
    )
    subparser = site_command(
        "review", "record that hand-written pages agree with today's docstrings"
    )
    subparser.add_argument(
        "--new", action="store_true", help="record only the objects that have no record yet"
    )
    subparser = command("migrate", "replace inline code that a docstring also has with COPY-FROM")
    subparser.add_argument("sourcedir", metavar="SOURCEDIR", type=Path)
    subparser.add_argument(
        "--write", action="store_true", help="change the files; else print a diff"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = _parser().parse_args(argv)
    # Imported here, so that --help and a mistake in the arguments are answered at once.
    from .dispatch import run

    return run(arguments)
