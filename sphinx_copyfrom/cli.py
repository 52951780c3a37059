"""The ``sphinx-copyfrom`` command: its arguments, and nothing else."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from . import __version__
from .commands.accept import accept
from .commands.draft import draft
from .commands.migrate import migrate
from .commands.project import UsageError, load_settings
from .commands.show import show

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
        epilog="Exit status: 0 fine, 1 findings, 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, does: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, parents=[common], help=does, description=does)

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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    confdir: Path | None = getattr(arguments, "confdir", None)
    try:
        if arguments.command == "accept":
            return accept(arguments.report, arguments.baseline)
        if arguments.command == "migrate":
            if confdir is None and (arguments.sourcedir / "conf.py").is_file():
                confdir = arguments.sourcedir
            return migrate(arguments.sourcedir, arguments.write, *load_settings(confdir))
        settings, _ = load_settings(confdir)
        if arguments.command == "show":
            return show(arguments.ref, arguments.run, settings)
        return draft(arguments.source, arguments.target, settings)
    except (UsageError, OSError) as error:
        print(f"sphinx-copyfrom: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
