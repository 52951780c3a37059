"""A quick part of ``python dev.py mutations``."""

import random

import pytest

from measurements import mutations

from .test_paddle_site import pytestmark as needs_paddle


def missed(mutants):
    return [mutant for mutant in mutants if mutant.survives and not mutant.fault.excuse]


@pytest.mark.real
def test_no_fault_in_a_docstring_of_more_itertools_passes(tmp_path):
    mutants = mutations.in_docstrings(tmp_path, "more_itertools", 150, random.Random(2))
    assert len(mutants) == 150 and {m.fault.kind for m in mutants} == {
        "digit",
        "string",
        "exception",
    }
    assert missed(mutants) == []


@pytest.mark.parametrize(
    "section", [pytest.param(s, marks=needs_paddle) for s in ("signatures", "mappings")]
)
@pytest.mark.sweep
def test_no_fault_in_a_page_of_paddles_is_verified(tmp_path, section):
    mutants = mutations.in_pages(tmp_path, section, 40, random.Random(2))
    assert len(mutants) >= 30 and len({m.fault.kind for m in mutants}) == 2
    assert missed(mutants) == []
