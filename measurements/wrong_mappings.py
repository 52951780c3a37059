"""How many seeded wrong mappings are caught, made from those of Paddle's pages that agree.

python -m measurements.wrong_mappings [--count N] [--seed N] [--pages PATTERN] [--folder DIR]
"""

import argparse
import io
import itertools
import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from sphinx.application import Sphinx

from sphinx_copyfrom.engine.step import judge
from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.findings import Place, Status
from sphinx_copyfrom.porting.model.mapping import MappingRequest, Row
from sphinx_copyfrom.porting.model.result import Behavior
from sphinx_copyfrom.porting.replay.comparing import DETAIL
from sphinx_copyfrom.sphinx.state import builds
from tests.support.paddle_site import SITE, copy_pages

#: Crossing the operands of these gives a mapping that is still right. Model-labelled.
COMMUTATIVE = {
    *("add", "multiply", "maximum", "minimum", "fmax", "fmin", "gcd", "lcm", "hypot", "logaddexp"),
    *("equal", "not_equal", "equal_all", "dot", "dist", "cosine_similarity", "mse_loss", "l1_loss"),
    *("smooth_l1_loss", "soft_margin_loss", "broadcast_shape", "cosine_embedding_loss"),
    *(f"{kind}_{name}" for kind in ("logical", "bitwise") for name in ("and", "or", "xor")),
}


@dataclass(frozen=True)
class Seeded:
    request: MappingRequest
    how: str
    what: str


def _build(folder, pages):
    docs = folder / "docs"
    if not docs.is_dir():
        copy_pages(SITE.glob(f"mapping/**/{pages}.md"), docs)
        (docs / "index.rst").write_text("Site\n====\n")
        (docs / "conf.py").write_text("extensions = ['sphinx_copyfrom.paddle', 'myst_parser']")
    app = Sphinx(docs, docs, folder / "out", folder / "dt", "copyfrom", None, None, io.StringIO())
    app.build()
    return builds[app.env].report


def _is_plain(request, result):
    """Whether it agrees in a call of its own, with nothing on its page to explain a difference."""
    own = [call for call in result.calls if not call.remark]
    return (
        result.status is Status.VERIFIED
        and result.behavior is Behavior.AGREES
        and any(call.behavior is Behavior.AGREES for call in own)
        and result.category is not None
        and result.category.is_derived
        and not any(row.returns or (row.explains and not row.source) for row in request.rows)
        and not any(pair.defaults_differ for pair in result.matched.pairing.pairs)
    )


def _word(name):
    return name.rpartition(".")[2].rstrip("_").replace("_", "").lower()


def _shape(matched):
    found = matched.target.description
    return found.kind, found.is_property, str(matched.pairing.target)


def _other_targets(plain):
    """For each mapping, the other targets that have the very same signature."""
    alike = defaultdict(dict)
    #: Two targets that serve one source, as a function and its method do, are one API.
    serves = defaultdict(set)
    for request, result in plain.items():
        alike[_shape(result.matched)][request.target] = None
        target = _word(request.target)
        serves[target] |= {_word(request.source), target}
    for request, result in plain.items():
        targets = alike[_shape(result.matched)]
        own = serves[_word(request.target)]
        yield [
            Seeded(replace(request, target=each), "another target", f"not {request.target}")
            for each in targets
            if own.isdisjoint(serves[_word(each)])
        ]


def _crossings(plain):
    """For each mapping, the ways to cross two rows whose parameters take the same type."""
    for request, result in plain.items():
        pairs = [p for p in result.matched.pairing.pairs if p.one_to_one]
        options = []
        for a, b in itertools.combinations(pairs, 2):
            (s, t), (u, v) = a.one_to_one, b.one_to_one
            is_commutative = request.target.rpartition(".")[2].rstrip("_") in COMMUTATIVE
            if t.annotation != v.annotation or (is_commutative and t.is_required):
                continue
            if not any(each.row and each.row.explains for each in (a, b)):
                rows = [row for row in request.rows if row not in (a.row, b.row)]
                rows += [Row(0, (s.name,), (v.name,)), Row(0, (u.name,), (t.name,))]
                crossed = replace(request, rows=tuple(rows))
                options.append(Seeded(crossed, "rows crossed", f"{s.name} and {u.name}"))
        yield options


def seed(results, count, number=0):
    """Any mapping may be chosen, and then any of the ways in which it can be made wrong."""
    plain = {
        replace(request, handwritten=None, inside=(), category=result.category): result
        for request, result in results.of.items()
        if isinstance(request, MappingRequest) and _is_plain(request, result)
    }
    chance, seeded = random.Random(number), {}
    ways = [each for each in (*_other_targets(plain), *_crossings(plain)) if each]
    for line, options in enumerate(chance.sample(ways, len(ways))):
        one = chance.choice(options)
        request = replace(one.request, place=Place("seeded", "seeded.rst", line + 1))
        seeded.setdefault(request.ref, replace(one, request=request))
    return list(seeded.values())[:count]


def measure(folder, count, pages="*", number=0):
    """Each seeded mapping, and what came of it."""
    build = _build(folder, pages)
    seeded = seed(build.results, count + count // 10, number)  # Some turn out to be explained.
    with Libraries(build.settings) as libraries:
        results = judge([each.request for each in seeded], build.results.checks, libraries)
    by_calls = {each.place for each in results.findings if each.problem.detail == DETAIL}

    def outcome(request):
        result = results.of[request]
        if request.place in by_calls:
            return "caught by a call"
        if result.status is Status.FAILED:
            return "caught by the signatures alone"
        is_untried = result.behavior is Behavior.UNTRIED
        return "missed: no call that both sides take" if is_untried else "missed: the calls agree"

    unexplained = [each for each in seeded if not results.of[each.request].remark]
    return {each: outcome(each.request) for each in unexplained[:count]}


def main():
    parser = argparse.ArgumentParser(prog="python -m measurements.wrong_mappings")
    parser.add_argument("--count", type=int, default=200, help="wrong mappings to make")
    parser.add_argument("--seed", type=int, default=0, help="another number draws another sample")
    parser.add_argument("--pages", default="*", help="a pattern, such as torch.Tensor.a*")
    parser.add_argument("--folder", type=Path, help="keep the site and its cache here")
    arguments = parser.parse_args()
    if not SITE.is_dir():
        sys.exit("Set PADDLE_DOCS to the folder of PaddlePaddle's pages.")
    if not os.environ.get("COPYFROM_OFFLINE"):  # Some of the real examples download data.
        os.environ["COPYFROM_OFFLINE"] = "1"
        flags = "-n" if os.geteuid() == 0 else "-rn"
        os.execvp("unshare", ["unshare", flags, sys.executable, "-m", __spec__.name, *sys.argv[1:]])
    with tempfile.TemporaryDirectory() as folder:
        site = arguments.folder or Path(folder)
        outcomes = measure(site, arguments.count, arguments.pages, arguments.seed)
    for each, outcome in outcomes.items():
        if outcome != "caught by a call":
            print(f"{outcome}: {each.request.ref} ({each.how}: {each.what})")
    for (how, outcome), count in sorted(Counter((e.how, o) for e, o in outcomes.items()).items()):
        print(f"{count:4} {how}, {outcome}")
    print(f"Caught {sum(o.startswith('caught') for o in outcomes.values())} of {len(outcomes)}.")


if __name__ == "__main__":
    main()
