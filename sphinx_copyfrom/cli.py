"""The ``sphinx-copyfrom`` command: its arguments, and nothing else."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from . import __version__
from .commands.project import UsageError, load_settings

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

    def site_command(name: str, does: str) -> argparse.ArgumentParser:
        each = command(name, does)
        each.add_argument("sourcedir", metavar="SOURCEDIR", type=Path)
        each.add_argument(
            "-D",
            dest="defines",
            metavar="NAME=VALUE",
            action="append",
            default=[],
            help="override a setting of conf.py",
        )
        return each

    each = site_command("check", "check a site's examples and signatures, with no change to it")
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


def _run(arguments: argparse.Namespace, confdir: Path | None) -> int:
    # Imported here, so that --help and a mistake in the arguments are answered at once.
    from .commands import accept, check, draft, fix, migrate, show
    from .commands.site import Site

    match arguments.command:
        case "check":
            site = Site.at(arguments.sourcedir, confdir, arguments.defines)
            return check.check(
                site, arguments.report, arguments.python, arguments.compare_to, arguments.watch
            )
        case "fix":
            site = Site.at(arguments.sourcedir, confdir, arguments.defines, all_on=False)
            return fix.fix(site, arguments.only, arguments.write)
        case "accept":
            return accept.accept(arguments.report, arguments.baseline)
        case "migrate":
            if confdir is None and (arguments.sourcedir / "conf.py").is_file():
                confdir = arguments.sourcedir
            return migrate.migrate(arguments.sourcedir, arguments.write, *load_settings(confdir))
        case "show":
            return show.show(arguments.ref, arguments.run, load_settings(confdir)[0])
        case _:
            return draft.draft(arguments.source, arguments.target, load_settings(confdir)[0])


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(arguments, getattr(arguments, "confdir", None))
    except (UsageError, OSError) as error:
        print(f"sphinx-copyfrom: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
