"""Markdown outside a site: what the reader finds, and that a MyST site agrees with it."""

import json
import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from measurements import commonmark
from sphinx_copyfrom.core import limits
from sphinx_copyfrom.model.document import Markup
from sphinx_copyfrom.readers.markdown.reader import Dialect, read_markdown

from ..support.project import function


def read(text, root=None, **dialect):
    path = str(root / "page.md") if root else "page.md"
    return read_markdown("page", path, textwrap.dedent(text).lstrip("\n"), Dialect(root, **dialect))


def blocks(text, *more, **dialect):
    return [
        (b.place.line, b.place.column, b.language, b.text)
        for b in read(text, *more, **dialect).blocks
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("> ```py\n> a\n> ```", (2, 3, "py", "a")),
        ("1. ```python\n   a\n   ```", (2, 4, "python", "a")),
        ("```{.python}\na\n```", (2, 1, "python", "a")),
        ("``` { #id .python .copy }\na\n```", (2, 1, "python", "a")),
        ('```py title="x"\na\n```', (2, 1, "py", "a")),
        ("```Python{1,2}\na\n```", (2, 1, "python", "a")),
        ("text\n\n\ta", (3, 2, "default", "a")),
        ('!!! note "Title"\n\n    ```py\n    a\n    ```', (4, 5, "py", "a")),
        ('???+ tip\n    === "Tab"\n        ```py\n        a\n        ```', (4, 9, "py", "a")),
        ("````{note}\n:class: x\n```py\na\n```\n````", (4, 1, "py", "a")),
        (":::{code-block} python\n:name: x\n\na\n:::", (4, 1, "python", "a")),
        ("```{eval-rst}\n.. code-block:: python\n\n   a\n```", (4, 4, "python", "a")),
        ('<pre><code class="language-py">a &lt; b\n</code></pre>', (1, 0, "py", "a < b")),
        ("<details>\n>>> 1\n1\n</details>", (2, 1, "default", ">>> 1\n1")),
        ("---\ntitle: x\n    y\n---\n```py\na\n```", (6, 1, "py", "a")),
        ("\ufeff```py\r\na\r\nb\r\n```\r\n", (2, 1, "py", "a\nb")),
    ],
)
def test_a_block_is_found_at_its_line_and_column(text, found):
    assert blocks(text) == [found]


def test_what_no_reader_sees_is_no_block():
    assert blocks("<!--\n```py\n>>> a\n```\n-->\n\n!!! note\n    Indented prose.") == []


def test_only_mkdocs_finds_a_fence_in_html_and_in_a_definition():
    text = (
        "<div markdown>\n```py\na\n\nb\n```\n</div>\n\nTerm\n:   Text.\n\n    ```py\n    c\n    ```"
    )
    assert [block[2:] for block in blocks(text, is_mkdocs=True)] == [("py", "a\n\nb"), ("py", "c")]
    assert "py" not in [block[2] for block in blocks(text)]


@pytest.mark.parametrize(
    ("info", "runs"),
    [
        *[(f"python {mark}", False) for mark in ("notest", "ignore", 'test="skip"', "{.notest}")],
        ('python {test="skip - slow" lint="skip"}', False),
        ('python title="how to ignore it"', True),
        ('python lint="skip"', True),
        ("python ignore-errors", True),
    ],
)
def test_a_fence_may_say_that_it_is_not_run(info, runs):
    [block] = read(f"```{info}\na\n```").blocks
    assert block.is_python and (not block.no_run) == runs


def test_a_skip_covers_the_next_block_or_the_rest():
    fence = "\n\n```py\na\n```\n\n"
    text = fence.join(
        [
            "<!-- copyfrom-skip：old -->",
            "",
            "```{copyfrom-skip} gone\n```",
            "<!-- COPYFROM-SKIP-REST -->",
            "",
            "",
        ]
    )
    assert [b.context.skip for b in read(text).blocks] == [
        "old",
        "",
        "gone",
        "copyfrom-skip",
        "copyfrom-skip",
    ]
    [dangling] = read("a\n\n<!-- copyfrom-skip: x -->").requests
    assert (dangling.kind, dangling.place.line) == ("syntax", 3)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a\n\n```py\nb", [3]),
        ("- ```py\n  b\n\nText.", [1]),
        ("```py\na\n\nText.\n\n```py\nb\n```", [1]),
        ("````md\n```py\na\n\n```py\n````", []),
        ("```{note}\na", [1]),
    ],
)
def test_an_unclosed_fence_is_a_finding_at_its_line(text, lines):
    assert [each.place.line for each in read(text).broken_blocks] == lines


def test_mentions_have_their_columns():
    text = """
    # Use `a.b`

    | `a.c()` | {py:func}`~a.d` and {ref}`a.e` and {func}`!a.f` |
    |---|---|

    [text][a.g], [`a.h`][], [`a.i`][link], x[a][b.c] and `pip install a[j]`.

    [link]: https://example.org
    """
    assert [(m.name, m.markup, m.place.line, m.place.column) for m in read(text).mentions] == [
        ("a.b", Markup.LITERAL, 1, 8),
        ("a.c", Markup.CALL, 3, 4),
        ("a.d", Markup.DEFINITION, 3, 24),
        ("a.g", Markup.CROSS_REFERENCE, 6, 8),
        ("a.h", Markup.CROSS_REFERENCE, 6, 16),
        ("a.i", Markup.LITERAL, 6, 27),
        ("j", Markup.EXTRA, 6, 69),
    ]


@pytest.mark.parametrize(
    ("directive", "lines"),
    [
        ('```py\n--8<-- "one.py"\n```', (1, 2, 3, 4, 5)),
        ("```py\n--8<-- 'one.py:3:3'\n```", (3,)),
        ('```py\n--8<-- "one.py:5"\n```', (5,)),
        ('```py\n--8<-- "one.py:part"\n```', (3,)),
        ("```py\n--8<--\none.py::1\n;two.py\n--8<--\n```", (1,)),
        ("!!! note\n    ```py\n    # Above omitted\n    {!> one.py [ln:3-3] !}\n    ```", (3,)),
        ("{* one.py ln[1,3:3] hl[3] *}", (1, 3)),
        ("```{literalinclude} one.py\n:language: py\n:lines: 5-\n```", (5,)),
    ],
)
def test_an_included_file_is_the_block_at_its_own_lines(tmp_path, directive, lines):
    (tmp_path / "one.py").write_text("a\n# --8<-- [start:part]\nb\n# --8<-- [end:part]\nc\n")
    [block] = read(directive, tmp_path).blocks
    assert (block.place.path, block.lines, block.is_python) == (
        str(tmp_path / "one.py"),
        lines,
        True,
    )
    assert block.preceding_code.count("\n") == max(0, lines[0] - 2)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("none.py", "was not found"),
        ("../secret.py", "outside the project"),
        ("https://example.org/a.py", "network"),
        ("page.md", "includes itself"),
        ("latin.py", "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_included_is_counted_as_unread(tmp_path, name, reason):
    (root := tmp_path / "project").mkdir()
    for file in (tmp_path / "secret.py", root / "page.md"):
        file.write_text("a")
    (root / "latin.py").write_bytes(b"\xe9")
    document = read(f'```py\n--8<-- "{name}"\n```', root)
    [unread] = document.unread_blocks
    assert document.blocks == () and unread.place.line == 2 and reason in unread.reason


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    depth = limits.MARKDOWN_DEPTH + 5
    fences = "".join(":" * (n + 3) + "{note}\n" for n in reversed(range(depth)))
    lists = "".join("  " * n + "- a\n" for n in range(depth))
    for text in (fences, lists):
        assert "nested more deeply" in read(text).requests[0].message
    monkeypatch.setattr(limits, "INCLUDED_CHARACTERS", 50_000)
    for n in range(30):
        (tmp_path / f"{n}.md").write_text(f"{{! {n + 1}.md !}}\n" * 2 if n < 29 else "a")
    assert "includes more than the limit" in read("{! 0.md !}", tmp_path).unread_blocks[0].reason


FRAGMENTS = [
    *(
        "\n",
        "\n\n",
        "    ",
        "\t",
        "> ",
        "- ",
        "```",
        "```py",
        "~~~",
        ":::",
        "{note}",
        "{code-block}",
    ),
    *(
        "!!! note",
        '=== "a"',
        "::: a.b",
        ">>> a",
        "`a.b`",
        "[a][b.c]",
        "<pre>",
        "</pre>",
        "<!--",
        "-->",
    ),
    *(
        "<!-- copyfrom-skip -->",
        "---",
        "# a",
        "|a|\n|-|",
        "--8<--",
        '--8<-- "a"',
        "{eval-rst}",
        "\r",
        "\0",
        "名",
    ),
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join), st.booleans())
def test_each_part_is_where_its_place_says(text, is_mkdocs):
    document = read_markdown("page", "page.md", text, Dialect(is_mkdocs=is_mkdocs))
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd").split("\n")
    for mention in document.mentions:
        assert lines[mention.place.line - 1].startswith(mention.name, mention.place.column - 1)
    for block in (each for each in document.blocks if each.is_exact):
        for number, code in zip(block.lines, block.text.split("\n"), strict=True):
            assert number >= 1 and "".join(code.split()) in "".join(lines[number - 1].split())


@pytest.mark.real
def test_the_blocks_are_those_of_the_commonmark_specification():
    examples = commonmark.examples(commonmark.specification())
    assert sum(bool(expected) for _, _, expected in examples) > 80
    assert commonmark.differences(examples) == []


CLAIMS = [
    "```pycon\n>>> 1 + 1\n2\n```",
    "```pycon\n>>> 1 + 1\n3\n```",
    "```\n>>> 1 / 0\n```",
    "```python notest\n>>> 1\n2\n```",
    '```py title="x"\nimport lib\nlib.f(wrong=1)\n```',
    "```python{1,2}\nimport lib\nlib.gone()\n```",
    "```{.python}\nimport lib\nlib.f(1, 2)\n```",
    "```python\nimport lib\nlib.f(x=1)\n```",
    "```python\nimport lib\nx = = 1\n```",
    "```{code-block} python\n:linenos:\n\nimport lib\nlib.F()\n```",
    "```sh\nls\n```",
    "Text.\n\n    import lib\n    lib.f(y=1)",
    ">>> 2 * 2\n5",
    "<pre>\n>>> 3\n4\n</pre>",
    "<!--\n```pycon\n>>> 1\n2\n```\n-->",
    "<!-- copyfrom-skip: old -->\n```pycon\n>>> 1\n2\n```",
    "<!-- copyfrom-skip: old -->\n```{.python}\nimport lib\nlib.old()\n```",
    "<!-- copyfrom-skip: old -->\n<pre>\n>>> 1\n2\n</pre>",
    "<!-- copyfrom-skip: old -->\n\n>>> 1\n2",
    "```{copyfrom-skip} old\n```\n\n```python\nimport lib\nlib.old()\n```",
    "Call `lib.f()`, `lib.g()` or {py:func}`lib.h`.",
    "`lib.old()` has been removed.",
    "| a | b |\n|---|---|\n| `lib.k()` | c |",
    "COPY-FROM: lib.f",
    "COPY-FROM: lib.nothing",
]
WRAPPERS = [
    lambda text: text,
    lambda text: text,
    lambda text: "## Upgrading to 2.0\n\n" + text + "\n\n## Now",
    lambda text: "- " + textwrap.indent(text, "  ")[2:] + "\n\nText.",
    lambda text: textwrap.indent(text, "> ", lambda line: True),
    lambda text: f"````{{note}}\n{text}\n````",
    lambda text: f"````{{deprecated}} 1.0\nOld.\n\n{text}\n````",
]


@pytest.mark.oldest
def test_a_page_gets_the_same_verdicts_alone_and_in_a_myst_site(project):
    chance = random.Random(31)
    project.myst(libraries={"lib": {}}).page("")
    project.library(function("f", ">>> 1\n1", parameters="x"))
    pairs = [(wrapper, claim) for wrapper in WRAPPERS[1:] for claim in CLAIMS]
    pages = [pairs[start::12] for start in range(12)]
    pages += [
        [(chance.choice(WRAPPERS), chance.choice(CLAIMS)) for _ in range(5)] for _ in range(12)
    ]
    for number, parts in enumerate(pages):
        text = "# Title\n\n" + "\n\n".join(wrapper(claim) for wrapper, claim in parts) + "\n"
        for folder in ("docs", "alone"):
            project.write(f"{folder}/p{number}.md", text)

    def verdicts(folder):
        done = project.cli(
            "check",
            "-c",
            "docs",
            *(f"{folder}/p{n}.md" for n in range(len(pages))),
            "--report",
            "report",
        )
        assert done.returncode == 1, done.stderr
        report = json.loads((project.root / "report/report.json").read_bytes())
        return {
            key: sorted(
                (
                    e["page"].removeprefix("alone/"),
                    e["line"],
                    e.get("status") or e.get("kind") or "",
                )
                for e in report[key]
            )
            for key in ("findings", "examples", "code", "names", "left")
        }

    in_the_site = verdicts("docs")
    assert len(in_the_site["findings"]) > 50
    for key, alone in verdicts("alone").items():
        assert alone == in_the_site[key], (key, sorted({*alone} ^ {*in_the_site[key]}))
