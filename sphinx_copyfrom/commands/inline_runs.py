"""Run inline code that no docstring has yet, for ``migrate``."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..core.blocks import Piece
from ..core.findings import MalformedError, Problem, Status, Verdict
from ..core.kinds import SYNTAX
from ..core.text import printable
from ..library.description import Description
from ..library.libraries import Libraries
from ..running.failures import setup_problem
from ..running.judge import Judge
from ..running.plan import Plan
from ..running.selection import Examples, Selection


def try_out(blocks: list[tuple[Path, Piece, Description]], libraries: Libraries) -> Iterator[str]:
    """Say what to do with each block, and yield the word that it is counted under."""
    settings = libraries.settings
    verdicts: dict[int, Verdict] = {}
    plans: dict[int, Plan] = {}
    for index, (path, piece, owner) in enumerate(blocks):
        library = libraries.of(owner.name)
        # The piece's lines are the page's, so messages point into the page.
        in_page = replace(owner, file=str(path), shifts=((0, 1),))
        try:
            plan = Plan.of(in_page, Selection((piece,)), settings, library)
        except MalformedError as error:
            verdicts[index] = Verdict(Status.FAILED, "", Problem(SYNTAX, str(error)))
            continue
        if plan.statements and settings.run:
            plans[index] = plan
        else:
            verdicts[index] = Verdict(Status.SKIPPED, "; ".join(plan.skips) or "running is off")

    def work(index: int) -> Verdict:
        plan, library = plans[index], libraries.of(blocks[index][2].name)
        outcome = plan.run(library)
        if broken := setup_problem(library.name, outcome):
            return Verdict(Status.FAILED, "", broken)
        judge = Judge(plan.description.name, plan, outcome, settings, library.settings)
        return judge.verdict(library.settings.compare != "none")

    verdicts.update(libraries.each(work, list(plans), "running inline code"))
    for index, (path, piece, owner) in enumerate(blocks):
        verdict, at = verdicts[index], f"{path}:{piece.start + 1}"
        if verdict.problem:
            message = verdict.problem.message.replace("the docstring", "the page")
            print(
                printable(
                    f"{at}: broken [{verdict.problem.kind}]\n{textwrap.indent(message, '  ')}\n"
                )
            )
            yield "broken"
            continue
        ran = "it runs" if verdict.status is not Status.SKIPPED else f"not run ({verdict.reason})"
        print(f"{at}: {ran}. Add this to the docstring of {owner.name} ({owner.where}):\n")
        print(printable(textwrap.indent(_docstring_block(piece, owner), "    ")) + "\n")
        yield "not run" if verdict.status is Status.SKIPPED else "to add to a docstring"


def _docstring_block(piece: Piece, owner: Description) -> str:
    """In the style that the docstring already has."""
    examples = Examples(owner.text)
    if examples.share_names and piece.has_prompts:
        return piece.code
    name = f"    :name: example-{len(examples.numbered) + 1}\n" if examples.numbered else ""
    return f".. code-block:: python\n{name}\n{textwrap.indent(piece.code, '    ')}"
