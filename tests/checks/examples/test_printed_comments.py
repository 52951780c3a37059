"""Blocks without prompts that show their output in `#>` comments."""

import textwrap

from .test_shown_doctest import marked, of_page, places

RIGHT = {
    "nested": """
        import lib

        def twice(n):
            print("given", n)
            #> given 2
            return 2 * n

        print(twice(2))
        #> 4
        for n in range(2):
            print("a", n)
            #> a 0
            #> a 1
            print("b", n)
            #> b 0
            #> b 1
        try:
            print("unshown")
            int("x")
        except ValueError:
            print("no number")
            #> no number
    """,
    "together": "if True:\n    print(1)\n    print(2)\n    #> 1\n    #> 2",
    "wrapped": 'print({\'a\': [1, 2]})\n"""\n{\n    \'a\': [1, 2],\n}\n"""\nprint(1)\n#> 1',
    "value": "import datetime\nday = datetime.date(2000, 1, 2)\nday\n#> 2000-01-02\nday.year\n#> 2000",
    "alone": "import lib\nprint('twice' in globals())\n#> False",
    "later": "print(twice(1))\n#> given 1\n#> 2",
}
DOUBTFUL = {
    "uncalled": "def f():\n    print(1)\n    #> 2",
    "assigned": "x = 1\n#> 1",
    "remark": 'print(1)\n"""\nA remark.\n"""\nprint(1)\n#> 1',
    "clock": "import time\nprint(time.time_ns())\n#> 12",
}
WRONG = {
    "plain": "print(1)  # fails\n#> 2",
    "loop": "for n in range(2):\n    print(n)  # fails\n    #> 0\n    #> 5",
    "function": "def f():\n    print('new')  # fails\n    #> old\n\nf()",
    "unraised": "try:\n    pass\nexcept KeyError:\n    print(1)  # fails\n    #> 1",
    "raises": "for n in [0]:  # fails\n    print(1 / n)\n    #> 1",
}


def fences(*blocks, info="python"):
    return "".join(f"```{info}\n{textwrap.dedent(block).strip()}\n```\n\n" for block in blocks)


def test_each_output_is_held_against_the_statement_above_it(project):
    project.myst(check_examples=True).library("")
    project.page("")
    project.page(fences(*RIGHT.values()), "right.md")
    project.page(fences(*DOUBTFUL.values()), "doubtful.md")
    project.page(fences(*WRONG.values()), "wrong.md")
    project.page(fences("x = 1\nprint(x)\n#> 1", "x = 2", "print(x)\n#> 2"), "again.md")
    project.page(fences("#>>> gone()\ngone()", 'gone("""\n#> 1\n""")'), "none.md")
    options = 'test="skip"', 'test="xfail"', 'requires="3.99"', 'requires="3.9"'
    left = (fences("print(1)\n#> 1", info=f"python {{{option}}}") for option in options)
    project.page("".join(left), "options.md")
    build = project.build(builder="copyfrom")
    assert places(build) == marked(project)
    assert of_page(build, "right") == ["passed"] * len(RIGHT)
    assert of_page(build, "doubtful") == ["partial"] * len(DOUBTFUL)
    assert of_page(build, "again") == ["passed"] * 2
    assert of_page(build, "none") == []
    assert of_page(build, "options") == ["skipped", "skipped", "skipped", "passed"]
    assert [finding["further"] for finding in build.findings] == [[]] * len(WRONG)


def test_fix_corrects_them_where_they_stand(project):
    text = fences(WRONG["plain"], WRONG["loop"], WRONG["function"]).replace("\n", "\r\n")
    file = project.write("README.md", text.encode())
    project.cli("fix", "README.md", "--write")
    right = text.replace("#> 2", "#> 1").replace("#> 5", "#> 1").replace("#> old", "#> new")
    assert file.read_bytes() == right.encode()
