"""Run the command that the parsed arguments name, and turn its outcome into an exit status."""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.folders import home_cache, shared_cache
from ..model.settings import SettingError
from ..sites.site import UsageError
from .conf import read_conf
from .messages import print_error, say

if TYPE_CHECKING:
    from ..sites.site import Site


def run(arguments: Namespace) -> int:
    """Run a command, print any usage error, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(arguments, getattr(arguments, "confdir", None))
    except BrokenPipeError:  # A reader such as `head` has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UsageError, SettingError, OSError) as error:
        print_error(error)
        return 2
    except KeyboardInterrupt:
        return 130


def _run(arguments: Namespace, confdir: Path | None) -> int:
    """Import and run one command, so that no command pays for the imports of another."""
    match arguments.command:
        case "check":
            from . import check

            return check.run(lambda: _sites(arguments, confdir), arguments)
        case "fix":
            from .fix import fix

            return fix(_sites(arguments, confdir), arguments.only, arguments.write)
        case "accept":
            from .accept import accept, accept_report

            if len(arguments.paths) == 2 and arguments.paths[0].suffix.lower() == ".json":
                return accept_report(*arguments.paths)
            return accept(_sites(arguments, confdir))
        case "review":
            from .review import review

            return review(_sites(arguments, confdir), arguments.new)
        case "draft":
            from .draft import draft

            return draft(arguments.ref, read_conf(confdir), arguments.markdown)
        case "debug":
            from ..sites.targets import sites_of
            from .debug import debug

            return debug(arguments.place, lambda paths: sites_of(paths, confdir))
        case "explain":
            from .explain import explain

            return explain(arguments.kind)
        case "migrate":
            from .migrate import migrate

            if confdir is None and (arguments.sourcedir / "conf.py").is_file():
                confdir = arguments.sourcedir
            return migrate(arguments.sourcedir, arguments.write, read_conf(confdir), confdir)
        case "show":
            from .show import show

            return show(arguments.ref, arguments.run, read_conf(confdir).settings)
        case _:
            conf = read_conf(confdir)
            command = conf.plugin_command(arguments.command)
            if not command:
                raise UsageError(
                    f"No plug-in has the command '{arguments.command}'. "
                    "Install sphinx-copyfrom again."
                )
            return int(command(arguments.source, arguments.target, conf.settings))


def _sites(arguments: Namespace, confdir: Path | None) -> list[Site]:
    """Return the sites that the paths, ``--changed`` and ``-D`` describe."""
    from ..sites.targets import sites_of

    if wrong := [define for define in arguments.defines if "=" not in define]:
        raise UsageError(f"-D {wrong[0]}: expected NAME=VALUE.")
    overrides = dict(define.split("=", 1) for define in arguments.defines)
    if arguments.changed is None and not arguments.force_exclude:
        sites = sites_of(arguments.paths or [Path()], confdir)
    else:
        sites = sites_of(_affected(arguments, confdir), confdir, named=False)
    if home_cache() is None:
        say(f"The cache goes to {shared_cache()}, since this user has no home folder.")
    if not sites:
        which = "was named" if arguments.changed is None else f"differs from {arguments.changed}"
        say(f"No page or module {which}, so there is nothing to check.")
    return [replace(site, overrides=overrides) for site in sites]


def _affected(arguments: Namespace, confdir: Path | None) -> list[Path]:
    """Return the paths that a change can break. Git or a hook's arguments say what has changed."""
    from ..sites.affected import affected, scope_of
    from ..sites.targets import clear_caches, real_path
    from .changed import Repository, deleted_by_the_commit

    clear_caches()
    if missing := [path for path in arguments.paths if not path.exists()]:
        raise UsageError(f"{missing[0]} does not exist.")
    paths = list(map(real_path, arguments.paths))
    if arguments.changed is not None:
        repository = Repository.here()
        changed = repository.changed_files(arguments.changed)
        return affected(changed, paths or [repository.top], confdir)
    # pre-commit names no file if the commit only deletes some.
    if not paths and "PRE_COMMIT" not in os.environ:
        return [Path()]
    changed = [*(path for path in paths if not path.is_dir()), *deleted_by_the_commit()]
    return list(dict.fromkeys((*paths, *affected(changed, scope_of(changed), confdir))))
