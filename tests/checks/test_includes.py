"""Includes whose file or marker is gone, or whose lines have moved."""

import json
import os
import subprocess

DEMO = """\
import os
# begin
class Box:
    def shut(self):
        return 1
# end
# --8<-- [start:last]
print(Box)
# --8<-- [end:last]
"""
RIGHT = """
.. literalinclude:: demo.py
   :pyobject: Box.shut

.. literalinclude:: /demo.py
   :start-after: # begin
   :end-before: # end

.. include:: <isonum.txt>

::

   .. include:: shown.rst

..
   .. include:: commented.rst

.. copyfrom-skip:: it is made by the release

.. literalinclude:: demo.py
"""


def commit(project):
    settings = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
    for command in (["init", "-q"], ["add", "docs"], [*settings, "commit", "-qm", "a"]):
        subprocess.run(["git", *command], cwd=project.root, check=True)


def check(project, *paths):
    project.cli("check", *paths, "--report", "report")
    return json.loads((project.root / "report/report.json").read_bytes())


def faults(report):
    return sorted((each["page"], each["detail"]) for each in report["findings"])


def test_what_is_gone_is_found_also_in_a_page_that_is_not_read_again(project):
    demo = project.write("docs/demo.py", DEMO)
    project.write("docs/part.inc", ".. include:: gone.txt\n")
    project.myst(check_includes=True).page(RIGHT)
    project.page(".. include:: part.inc", "nested.rst")
    project.page(".. literalinclude:: demo.py\n   :pyobject: shut", "object.rst")
    project.page(".. literalinclude:: demo.py\n   :lines: 40-", "short.rst")
    project.page("```{include} demo.py\n:literal:\n:start-after: '# start'\n```", "marker.md")
    project.page("```{literalinclude} demo.py\n---\nend-at: '# end'\n---\n```", "yaml.md")
    project.page("```{include} gone.md\n```", "file.md")
    wrong = [
        ("file", "file"),
        ("marker", "start-after # start"),
        ("nested", "file"),
        ("object", "pyobject shut"),
        ("short", "lines"),
    ]
    assert faults(project.build().report) == wrong
    before = demo.stat()
    project.edit("docs/demo.py", "# end", "# fin")
    os.utime(demo, ns=(before.st_atime_ns, before.st_mtime_ns))
    gone = [("index", "end-before # end"), ("yaml", "end-at # end")]
    assert faults(project.build().report) == sorted(wrong + gone)


def test_moved_lines_are_found_and_fixed_and_need_the_whole_history(project):
    project.write("docs/demo.py", DEMO)
    project.conf(check_includes=True).page("")
    pages = {
        "range": ("literalinclude", ":lines: 3-5,8", ":lines: 5-8,11"),
        "slice": ("include", ":literal:\n   :start-line: 7", ":literal:\n   :start-line: 10"),
        "top": ("literalinclude", ":lines: 1-2", ":lines: 1-4"),
        "within": ("literalinclude", *[":pyobject: Box\n   :lines: 1-2"] * 2),
    }
    for name, (directive, before, _) in pages.items():
        page = project.page(f".. {directive}:: demo.py\n   {before}", f"{name}.rst")
        page.write_bytes(b"\xef\xbb\xbf" + page.read_bytes().replace(b"\n", b"\r\n"))
    assert {each["status"] for each in check(project, "docs")["includes"]} == {"unverified"}
    commit(project)
    project.edit("docs/demo.py", "import os\n", "import os\nimport re\nimport sys\n")
    project.edit("docs/demo.py", "        return", "        pass\n        return")
    commit(project)
    assert faults(check(project, "docs")) == [(name, "lines") for name in ("range", "slice", "top")]

    clone = ["git", "clone", "-q", "--depth=1", project.root.as_uri(), "shallow"]
    subprocess.run(clone, cwd=project.root, check=True)
    shallow = check(project, "shallow/docs")
    assert not shallow["findings"] and all("shallow" in e["reason"] for e in shallow["includes"])

    project.cli("fix", "docs", "--write")
    for name, (_, _, after) in pages.items():
        assert (project.root / f"docs/{name}.rst").read_text("utf-8").endswith(after + "\n")
    commit(project)
    assert {each["status"] for each in check(project, "docs")["includes"]} == {"passed"}


def test_numbers_that_may_be_right_after_a_move_are_unverified(project):
    project.write("docs/order.py", "first()\nsecond()\n")
    project.write("docs/early.py", "import os\n\ncall(\n    1)\n")
    project.conf(check_includes=True)
    project.page(
        "It calls first:\n\n.. literalinclude:: order.py\n   :lines: 1\n\n"
        ".. literalinclude:: early.py\n   :lines: 2-3"
    )
    commit(project)
    project.write("docs/order.py", "second()\nfirst()\n")
    project.edit("docs/index.rst", "calls first", "calls second")
    project.edit("docs/early.py", "import os\n", "")
    commit(project)
    assert project.build().passes().statuses("includes") == ["unverified", "unverified"]


def test_the_snippets_of_mkdocs(project):
    (project.root / "docs/conf.py").unlink()
    project.write("mkdocs.yml", "site_name: a\n")
    project.write(".gitignore", "made.txt\n")
    project.write("docs/demo.txt", DEMO)
    pages = {
        "right": "demo.txt:last",
        "section": "demo.txt:first",
        "file": "gone.txt",
        "made": "made.txt",
        "moved": "demo.txt:3:5",
    }
    for name, snippet in pages.items():
        project.write(f"docs/{name}.md", f'```text\n--8<-- "{snippet}"\n```\n')
    project.write("README.md", '```text\n--8<-- "an example"\n```\n')
    commit(project)
    project.edit("docs/demo.txt", "import os\n", "")
    assert faults(check(project, "mkdocs.yml", "README.md")) == [
        ("docs/file", "file"),
        ("docs/moved", "lines"),
        ("docs/section", "section first"),
    ]
    project.cli("fix", "mkdocs.yml", "--write")
    assert '"demo.txt:2:4"' in (project.root / "docs/moved.md").read_text()
