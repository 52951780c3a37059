"""Seeded pages and docstrings with planted faults, saved as people save them.

A file is a list of lines and slots. ``fix`` may change a slot to its right text, and nothing else.
"""

import codecs
import random
import re
from collections import Counter
from dataclasses import dataclass, field, replace

PROSE = [
    "Some words, with trailing space.  ",
    "Un été à Orléans.",
    "A form feed\x0cand a tab\tstand here.",
    "It gives 41, or\n``old`` on a second line.",
    "A backslash \\\\ and 100%.",
]
#: What authors write directly under an output, where doctest takes it for more output.
UNDER = [
    ":param x: The number.",
    ":return: Twice as much.\n:rtype: int",
    "# Now the next step",
    "This is the usual result.",
    "Notes\n-----",
    "Args:\n    x: A number.",
    ".. versionadded:: 1.0",
    "See also",
]
#: Code, the output that is shown, and the output that is right.
STEPS = [
    ("6 * 7", "41", "42"),
    ("6 * 7", "42", "42"),
    ("n = 3", "", ""),
    ("1 / 3  # doctest: +ELLIPSIS", "0.333...", "0.333..."),
    ("print('a\\n\\nb')", "a", "a\n<BLANKLINE>\nb"),
    ("for i in (1, 2):\n...     print(i)", "1\n2\n3", "1\n2"),
    ("print('1 2\\n3 4')", "1 2 3 4", "1 2\n3 4"),
    ("list(range(50))  # doctest: +ELLIPSIS", "[0, ..., 48]", "[0, ..., 49]"),
    ("print(chr(233) + 'te')", "old", "éte"),
    ("print('x', chr(92) + 'n')", "x", "x \\n"),
    ("print('The sum is 4.\\n  Done.')", "The sum is 3.\n  Done.", "The sum is 4.\n  Done."),
]
#: The lines before a block, the margins of its first and its later lines, and the lines after it.
RST = [
    ("", "", "", ""),
    ("", "  ", "  ", ""),
    ("", "- ", "  ", ""),
    ("", "1. ", "   ", ""),
    ("Term\n", "\t", "\t", ""),
    ("Like this::\n\n", "    ", "    ", ""),
    (".. code-block:: pycon\n   :caption: 41\n\n", "   ", "   ", ""),
    (".. note::\n\n   .. code:: python\n\n", "\t", "\t", ""),
    (":Field:\n", "   ", "   ", ""),
    (".. list-table::\n\n", "   * - ", "       ", ""),
]
MYST = [
    ("```pycon\n", "", "", "```\n"),
    ("~~~python\n", "", "", "~~~\n"),
    ("```{code-block} pycon\n:caption: 41\n\n", "", "", "```\n"),
    ("> ```pycon\n", "> ", "> ", "> ```\n"),
    ("- Item\n\n  ```python\n", "  ", "  ", "  ```\n"),
    ("::::{note}\n```pycon\n", "", "", "```\n::::\n"),
    ("```{eval-rst}\n", "", "", "```\n"),
]
DOCSTRING = [
    RST[0],
    RST[5],
    ("Examples\n--------\n", "", "", ""),
    ("Example:\n", "    ", "    ", ""),
]
SIGNATURES = [("a,  b=1", "a,  b=2"), ("a, c=2", "a, b=2"), ("a, b=2", "a, b=2"), ("a", "a, b=2")]


@dataclass(frozen=True)
class Slot:
    shown: str
    right: str
    #: Whether an author's words stand in the output of its block, so that it may be left.
    is_doubtful: bool = False


@dataclass
class File:
    parts: list = field(default_factory=list)
    encoding: str = "utf-8"
    mark: bytes = b""
    ending: str = "\n"
    is_closed: bool = True

    def stored(self, text):
        return text.replace("\n", self.ending).encode(self.encoding)

    def data(self):
        text = "".join(part.shown if isinstance(part, Slot) else part for part in self.parts)
        return self.mark + self.stored(text if self.is_closed else text.removesuffix("\n"))

    def outcomes(self, data):
        """What has become of each wrong slot, or None if any other byte has changed."""
        slots, pattern = [], re.escape(self.mark)
        for part in self.parts:
            if isinstance(part, Slot) and part.shown != part.right:
                slots.append(part)
                right, shown = (re.escape(self.stored(text)) for text in (part.right, part.shown))
                pattern += b"(?:(%s)|%s)" % (right, shown)
            else:
                pattern += re.escape(self.stored(part.shown if isinstance(part, Slot) else part))
        match = re.fullmatch(pattern, data + self.stored("" if self.is_closed else "\n"))
        return match and [
            "fixed" if right is not None else "left for prose" if slot.is_doubtful else "left"
            for slot, right in zip(slots, match.groups(), strict=True)
        ]


def lines(text, margin, first=None):
    margins = [margin if first is None else first, *[margin] * text.count("\n")]
    own = zip(margins, text.removesuffix("\n").split("\n"), strict=False) if text else ()
    return "".join(f"{before}{line}\n" if line else "\n" for before, line in own)


def block(chance, forms):
    before, first, margin, after = chance.choice(forms)
    steps = chance.choices(STEPS, k=chance.randint(1, 3))
    under = chance.choice(UNDER) if chance.random() < 0.2 else ""
    parts = [before]
    for number, (code, shown, right) in enumerate(steps):
        parts.append(lines(f">>> {code}", margin, None if number else first))
        parts.append(Slot(lines(shown, margin), lines(right, margin), bool(under)))
    return [*parts, lines(under, margin), after]


def directives(chance):
    """Those of ``sphinx.ext.doctest``."""
    shown, right = chance.choice([("41", "42"), ("42", "42"), ("1\n\n3", "1\n\n2\n  3")])
    margin = chance.choice(["   ", "\t"])
    code = f"\n.. testcode::\n\n{margin}print({right!r})\n\n.. testoutput::\n{margin}:hide:\n\n"
    session = block(chance, [("\n.. doctest::\n\n", margin, margin, "")])
    return [code, Slot(lines(shown, margin), lines(right, margin)), *session]


def signature(chance, name, is_myst):
    slot = Slot(*chance.choice(SIGNATURES))
    if is_myst:
        return [f"```{{py:function}} lib.{name}(", slot, ")\nIt adds a, b=1.\n```\n"]
    return [f".. py:function:: lib.{name}(", slot, ")\n\n   It adds a, b=1.\n"]


def body(chance, forms):
    parts = []
    for _ in range(chance.randint(1, 3)):
        parts += [f"\n{chance.choice(PROSE)}\n\n", *block(chance, forms)]
    return parts


def function(chance, forms):
    prefix, quotes = chance.choice(["", "r"]), chance.choice(['"""', "'''"])
    indent = chance.choice(["    ", "\t"])

    def written(text):
        return lines(text if prefix else text.replace("\\", "\\\\"), indent)

    parts = [
        replace(part, shown=written(part.shown), right=written(part.right))
        if isinstance(part, Slot)
        else written(part)
        for part in body(chance, forms)
    ]
    head = f"\n\ndef f():  # 41\n{indent}{prefix}{quotes}Summary.\n"
    return [head, *parts, f"{indent}{quotes}\n{indent}return '41'\n"]


def saved(chance, parts, encodings=("utf-8",)):
    encoding = chance.choice(encodings)
    is_marked = encoding.startswith("utf-16") or (encoding == "utf-8" and chance.random() < 0.2)
    mark = codecs.BOM_UTF8.decode().encode(encoding) if is_marked else b""
    return File(parts, encoding, mark, chance.choice(["\n", "\n", "\r\n"]), chance.random() < 0.8)


def generate(count, seed, with_doctest):
    """By path, ``count`` pages with what they include and document."""
    files = {}
    rst, myst, docstring = (
        # With that extension, a block of code is not run.
        [form for form in forms if not (with_doctest and re.search("py|this::", form[0]))]
        for forms in (RST, MYST, DOCSTRING)
    )
    for number in range(count):
        chance, name = random.Random(f"{seed} {number}"), f"p{number}"
        is_myst = number % 4 == 1
        parts = [f"# {name}\n" if is_myst else f"{name}\n=======\n"]
        if number % 4 == 2:
            part = saved(chance, body(chance, rst), ["latin-1", "utf-8", "gbk", "utf-16-be"])
            files[f"docs/{name}.inc"] = part
            encoding = part.encoding.removesuffix("-be") + "-sig" * (part.encoding == "utf-8")
            parts.append(f"\n.. include:: {name}.inc\n   :encoding: {encoding}\n")
        elif number % 4 == 3:
            module = saved(chance, function(chance, docstring), ["utf-8", "utf-8", "latin-1"])
            module.parts.insert(0, f"# coding: {module.encoding}\n")
            files[f"lib/lib/{name}.py"] = module
            parts.append(f"\n.. autofunction:: lib.{name}.f\n")
        else:
            parts += ["\n", *signature(chance, f"{name}_add", is_myst)]
            parts += body(chance, myst if is_myst else rst)
            parts += directives(chance) if with_doctest and not is_myst else []
        files[f"docs/{name}.{'md' if is_myst else 'rst'}"] = saved(chance, parts)
    return files


def fix_twice(project, count, seed, with_doctest=False):
    """How often each outcome came about, and the files in which something went wrong."""
    files = generate(count, seed, with_doctest)
    extensions = ["sphinx_copyfrom", "sphinx.ext.autodoc", *["sphinx.ext.doctest"] * with_doctest]
    extra = "myst_enable_extensions = ['colon_fence']"
    project.myst(extensions, extra, check_examples=True, check_signatures=True)
    project.page("The site.")
    project.library("".join(f"def p{number}_add(a, b=2): ...\n" for number in range(count)))
    for path, file in files.items():
        project.write(path, file.data())
    runs = []
    for _ in range(2):
        done = project.cli("fix", "docs", "--write")
        assert done.returncode in (0, 1) and "Fixed" in done.stdout, done.stderr
        runs.append({path: (project.root / path).read_bytes() for path in files})
    counts, faulty = Counter(), {}
    for path, file in files.items():
        outcomes = file.outcomes(runs[0][path])
        outcomes = ["damaged"] if outcomes is None else outcomes
        outcomes += ["changed again"] * (runs[0][path] != runs[1][path])
        counts.update(outcomes)
        if wrong := set(outcomes) - {"fixed", "left for prose"}:
            faulty[path] = sorted(wrong)
    return counts, faulty
