"""Enough of GitHub to run action.yml: its expressions, its caches, `gh`, and a git remote."""

import json
import re
import subprocess
import sys
from pathlib import Path

import yaml

from .project import ROOT

REPOSITORY = "Team/site"
#: Answers the calls of `gh api` that the action makes, from comments.json and closed.txt beside it.
GH = """\
import json, pathlib, re, subprocess, sys
store = pathlib.Path(__file__).with_name("comments.json")
comments, words = json.loads(store.read_text()), sys.argv[1:]
def option(name):
    return words[words.index(name) + 1] if name in words else ""
if words[:2] == ["api", "user"]:
    print('{"message": "Resource not accessible by integration"}')
    sys.exit(1)
if pull := re.fullmatch(r"repos/Team/site/pulls/(\\d+)", words[1]):
    closed = store.with_name("closed.txt").read_text().split()
    assert option("--jq") == ".state"
    sys.exit(print("closed" if pull[1] in closed else "open"))
[path] = [word for word in words if word.startswith("repos/Team/site/issues/")]
[number] = map(int, re.findall(r"\\d+", path))
if not option("--method"):
    listed = json.dumps([each for each in comments if each["issue"] == number])
    sys.exit(subprocess.run(["jq", "-r", option("--jq")], input=listed, text=True).returncode)
body = pathlib.Path(option("--field").removeprefix("body=@")).read_text()
if option("--method") == "POST":
    bot = {"type": "Bot", "login": "github-actions[bot]"}
    comments.append({"id": len(comments), "issue": number, "user": bot, "body": body})
else:
    assert option("--method") == "PATCH" and "/comments/" in path
    comments[number]["body"] = body
store.write_text(json.dumps(comments))
"""


class Runner:
    def __init__(self, project, comments=()):
        self.project = project
        self.root = project.root
        self.action = yaml.safe_load((ROOT / "action.yml").read_text())
        self.remote = self.root / "server" / REPOSITORY
        self.git("init", "--quiet", "--bare", str(self.remote), at=self.root)
        project.write("bin/gh", f"#!{sys.executable} -S\n{GH}").chmod(0o755)
        project.write("bin/comments.json", json.dumps(list(comments)))
        project.write("bin/closed.txt", "")
        #: (scope, key, content of a file or None), oldest first.
        self.caches = []
        self.runs = 0

    def git(self, *arguments, at=None):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
        done = subprocess.run(command, cwd=at or self.remote, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @property
    def published(self):
        return self.git("ls-tree", "-r", "--name-only", "gh-pages").split()

    @property
    def comments(self):
        return [each["body"] for each in json.loads((self.root / "bin/comments.json").read_text())]

    def run(self, number=None, action="synchronize", head=REPOSITORY, event=None, **inputs):
        """A push to main, or an event of a pull request. Returns whether it passed, and its log."""
        self.runs += 1
        self._scope = f"pull/{number}" if number else "main"
        self._values = {
            **{f"inputs.{name}": each["default"] for name, each in self.action["inputs"].items()},
            **{f"inputs.{name}": value for name, value in inputs.items()},
            "inputs.token": "made-up",
            "github.run_id": str(self.runs),
            "github.event.repository.default_branch": "main",
            "github.run_attempt": "1",
            "github.sha": f"sha{self.runs}",
        }
        if number:
            self._values |= {
                "github.event.action": action,
                "github.event.pull_request.number": str(number),
                "github.event.pull_request.head.repo.full_name": head,
                "github.event.pull_request.base.sha": "not-cached",
            }
        # Each run has a fresh machine, with the same paths.
        subprocess.run(["rm", "-rf", self.root / "temp"], check=True)
        outputs = self.root / "temp/outputs"
        self._env = self.project.env | {
            "PATH": f"{self.root}/bin:{Path(sys.executable).parent}:{self.project.env['PATH']}",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_ACTOR": "somebody",
            "GITHUB_BASE_REF": "main" if number else "",
            "GITHUB_EVENT_NAME": event or ("pull_request" if number else "push"),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_REF": f"refs/pull/{number}/merge" if number else "refs/heads/main",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": str(self.runs),
            "GITHUB_SERVER_URL": (self.root / "server").as_uri(),
            "GITHUB_SHA": f"sha{self.runs}",
            "RUNNER_TEMP": str(self.root / "temp"),
        }
        passed, log = True, ""
        for step in self.action["runs"]["steps"]:
            condition = step.get("if", "${{ True }}")
            if (passed or "cancelled()" in condition) and self._fill(condition) == "True":
                if "uses" in step:
                    self._use(step["uses"], {k: self._fill(v) for k, v in step["with"].items()})
                else:
                    done = self._script(step)
                    passed, log = passed and not done.returncode, log + done.stdout + done.stderr
        return passed, log

    def _fill(self, text):
        def value(match):
            code = re.sub(
                r"(?:inputs|steps|github)\.[\w.-]+",
                lambda name: repr(self._values.get(name[0], "")),
                match[1],
            )
            for theirs, ours in {"!cancelled()": "True", "&&": "and", "||": "or"}.items():
                code = code.replace(theirs, ours)
            return str(eval(code))

        return re.sub(r"\$\{\{ (.*?) \}\}", value, str(text))

    def _script(self, step):
        outputs = self.project.write("temp/outputs", "")
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.root,
            env=self._env | {name: self._fill(value) for name, value in step["env"].items()},
            capture_output=True,
            text=True,
        )
        self._values[f"steps.{step.get('id')}.outcome"] = (
            "failure" if done.returncode else "success"
        )
        for line in outputs.read_text().splitlines():
            name, _, value = line.partition("=")
            self._values[f"steps.{step['id']}.outputs.{name}"] = value
        return done

    def _use(self, action, given):
        """As documented: a run looks in its own scope first, by prefix, for the newest entry."""
        path = Path(given.get("path", ""))
        if action.startswith("actions/cache/save"):
            assert path.exists()
            self.caches.append((self._scope, given["key"], path.is_file() and path.read_bytes()))
        elif action.startswith("actions/cache/restore"):
            found = (
                content
                for scope in (self._scope, "main")
                for prefix in (given["key"], given["restore-keys"])
                for own, key, content in reversed(self.caches)
                if own == scope and key.startswith(prefix)
            )
            if content := next(found, None):
                self.project.write(path, content)
