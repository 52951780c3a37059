"""Fixes on a sample of PaddlePaddle's real mapping pages."""

import random

from measurements.mapping_fixes import measure

from ..support.paddle_site import SITE
from . import test_paddle_site

pytestmark = test_paddle_site.pytestmark


def test_one_round_fixes_most_findings_and_makes_none(tmp_path):
    pages = random.Random(13).sample(sorted(SITE.glob("mapping/api_difference/**/*.md")), 90)
    figures = measure(tmp_path, pages, run=False)
    assert figures.found >= 12 and figures.fixed >= 0.7 * figures.found
    assert (figures.new_findings, figures.new_warnings, figures.fixable_again) == ([], [], 0)
