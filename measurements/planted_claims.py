"""Plant false aliases and wrong defaults in PaddlePaddle's pages of 2026, and count those found.

python -m measurements.planted_claims [COUNT [SEED]]
"""

import itertools
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.paddle_site import TODAY, todays_project

_ENTRY = re.compile(r"(?m)^ *- \*\*(\w+)\*\*.*")
_ALIAS = re.compile(r"别名[:：]? *``(\w+)``")
_DEFAULT = re.compile(r"默认值?[为是：: ]+`*(True|False|-?\d+(?:\.\d+)?)(?=`*(?:[。，]|$))")


def _entries(text):
    """Those of the page's one signature, each with the default that the signature gives."""
    signatures = re.findall(r"py:(?:function|class):: *[\w.]+\((.*)\)", text)
    if len(signatures) != 1:
        return []
    defaults = dict(re.findall(r"(\w+) *(?:= *([^,]*))?(?:,|$)", signatures[0]))
    first = {each[1]: each for each in reversed([*_ENTRY.finditer(text)])}
    return [(each, defaults[name]) for name, each in first.items() if name in defaults]


def _misspelt(text):
    for entry, _ in _entries(text):
        if alias := _ALIAS.search(entry[0]):
            wrong = alias[1][:-2] + alias[1][-1] + "e"
            yield entry, entry[0].replace(alias[0], f"别名 ``{wrong}``"), f"'{wrong}'"


def _of_another_parameter(text):
    entries = [entry for entry, _ in _entries(text)]
    for one, other in itertools.permutations(entries, 2):
        if (alias := _ALIAS.search(one[0])) and "别名" not in other[0]:
            yield (
                other,
                f"{other[0]} 别名 ``{alias[1]}``。",
                f"'{alias[1]}' as an alias of '{other[1]}'",
            )


def _made_up(text):
    for entry, _ in _entries(text):
        yield entry, f"{entry[0]} 别名 ``{entry[1]}_value``。", f"'{entry[1]}_value'"


def _wrong_default(text):
    for entry, default in _entries(text):
        if (stated := _DEFAULT.search(entry[0])) and stated[1] == default.strip():
            wrong = {"True": "False", "False": "True"}.get(stated[1]) or str(float(stated[1]) + 17)
            wrong = wrong if "." in stated[1] else wrong.removesuffix(".0")
            line = entry[0][: stated.start(1)] + wrong + entry[0][stated.end(1) :]
            yield entry, line, f"'{entry[1]}'.*{re.escape(wrong)}|{re.escape(wrong)}.*'{entry[1]}'"


def measure(root, count, seed=0):
    """Whether each was found, by its way and page. Half are defaults, and a page has one."""
    chance, project = random.Random(seed), todays_project(root, [])
    files = sorted(TODAY.glob("api/**/*.rst"))
    left, planted = chance.sample(files, len(files)), {}
    ways = (
        _misspelt,
        _wrong_default,
        _of_another_parameter,
        _wrong_default,
        _made_up,
        _wrong_default,
    )
    texts = {file: re.sub("COPY-FROM.*", "", file.read_text(encoding="utf-8")) for file in files}
    for way in itertools.islice(itertools.cycle(ways), count):
        file = next(file for file in left if any(way(texts[file])))
        left.remove(file)
        entry, line, says = chance.choice(list(way(texts[file])))
        page = file.relative_to(TODAY).with_suffix("").as_posix()
        project.write(f"docs/{page}.rst", texts[file].replace(entry[0], line, 1).encode())
        planted[way.__name__.strip("_"), page] = says
    findings = project.build(builder="copyfrom").findings
    return {
        (way, page): any(f["page"] == page and re.search(says, f["message"]) for f in findings)
        for (way, page), says in planted.items()
    }


def main(count="100", seed="0"):
    with tempfile.TemporaryDirectory() as folder:
        found = measure(Path(folder), int(count), int(seed))
    print(*(f"Missed: {way} in {page}" for (way, page), hit in found.items() if not hit), sep="\n")
    print(dict(Counter(way for (way, _), hit in found.items() if hit)))
    print(f"Found {sum(found.values())} of {len(found)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
