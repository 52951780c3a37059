"""With a recipe from the manual, what a project's own runner passes, passes."""

import pytest

from ..support.recipes import PINS, failures, own_verdicts, recipe

SAMPLE = 12


@pytest.mark.real
@pytest.mark.parametrize("library", PINS)
@pytest.mark.sweep
def test_a_recipe_passes_what_the_projects_runner_passes(project, library):
    assert len(recipe(library).splitlines()) <= 5
    passed = [name for name, passes in own_verdicts(project, library, SAMPLE).items() if passes]
    assert len(passed) >= SAMPLE * 2 // 3
    failed = failures(project, recipe(library))
    assert [failed[name] for name in passed if name in failed] == []
