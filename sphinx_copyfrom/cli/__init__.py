"""The ``sphinx-copyfrom`` command: its arguments, and nothing else."""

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

    def command(name: str, does: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, parents=[common], help=does, description=does)

    def site_command(name: str, does: str) -> argparse.ArgumentParser:
        each = command(name, does)
        each.add_argument(
            "paths",
            metavar="PATH",
            type=Path,
            nargs="*",
            help="a site, or pages, modules and folders; by default the working directory",
        )
        each.add_argument(
            "--changed",
            metavar="REV",
            nargs="?",
            const="HEAD",
            help="only the files that differ from a git revision, by default HEAD",
        )
        each.add_argument(
            "--force-exclude",
            action="store_true",
            help="leave out named files as if they were met in a folder, as hooks need",
        )
        each.add_argument(
            "-D",
            dest="defines",
            metavar="NAME=VALUE",
            action="append",
            default=[],
            help="override a setting of conf.py",
        )
        return each

    each = site_command("check", "check a site, some of its pages, or files outside any site")
    each.add_argument("--all", action="store_true", help="print every finding, however many")
    each.add_argument("--report", metavar="DIR", type=Path, help="write the report there")
    each.add_argument(
        "--python", metavar="PATH", default="", help="try the libraries of another environment"
    )
    each.add_argument(
        "--compare-to",
        metavar="REPORT_JSON",
        type=Path,
        help="list what has changed since that report",
    )
    each.add_argument("--watch", action="store_true", help="check again whenever a file is saved")
    each = site_command("fix", "correct the findings that have one mechanical fix")
    each.add_argument("--only", metavar="KIND,...", help="fix only these kinds, such as signature")
    each.add_argument("--write", action="store_true", help="change the files; else print a diff")
    each = command("show", "print what a marker would copy, or why it cannot")
    each.add_argument("ref", metavar="REF", help="dotted.name[:selector]")
    each.add_argument("--run", action="store_true", help="also run it")
    each = command("map", "print a draft api-mapping from the live signatures")
    each.add_argument("source", metavar="SOURCE")
    each.add_argument("target", metavar="TARGET")
    each = command("accept", "write a report's findings to a baseline")
    each.add_argument("report", metavar="REPORT_JSON", type=Path)
    each.add_argument("baseline", metavar="BASELINE", type=Path)
    each = command("migrate", "replace inline code that a docstring also has with COPY-FROM")
    each.add_argument("sourcedir", metavar="SOURCEDIR", type=Path)
    each.add_argument("--write", action="store_true", help="change the files; else print a diff")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # Imported here, so that --help and a mistake in the arguments are answered at once.
    from .dispatch import run

    return run(arguments)
