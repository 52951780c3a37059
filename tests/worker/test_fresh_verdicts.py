"""An example's verdict is the one that it would get alone, in a fresh interpreter."""

import pytest

from measurements import fresh_verdicts


def test_libraries_whose_imports_keep_state(tmp_path):
    count = len(fresh_verdicts.STATES)
    fresh, differing = fresh_verdicts.measure("generated", tmp_path, count)
    assert differing == {}
    assert (len(fresh), set(fresh.values())) == (5 * count, {"passed", "failed"})


@pytest.mark.real
@pytest.mark.sweep
def test_a_sample_of_networkx(tmp_path):
    fresh, differing = fresh_verdicts.measure("networkx", tmp_path, 12)
    assert (len(fresh), differing) == (12, {})
    assert "passed" in fresh.values()
