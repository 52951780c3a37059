"""The names of a job's inputs: all that it read, and so all that its result rests on.

A top-level module goes by its own name. Any other input is one of these prefixes and a name.
"""

#: With no name, these stand for all of their kind.
DISTRIBUTION = "distribution:"
ENTRY_POINTS = "entry points:"

VARIABLE = "variable:"
#: Each variable whose name begins so.
VARIABLES = "variables:"
#: Which variables there are.
VARIABLE_NAMES = "variable names:"

#: Each is followed by an absolute path, and says how that was found: a file's content, a folder's
#: names, only that it is there, or that it is not.
FILE = "file:"
FOLDER = "folder:"
#: A folder's names, and the size and permissions of each, which ``os.scandir`` also gives.
ENTRIES = "entries:"
PRESENT = "present:"
ABSENT = "absent:"

#: A result that rests on this cannot be kept.
UNKNOWN = "unknown:"

#: We set these for the jobs, so the build's own values do not matter.
_OURS = {"HOME", "PWD", "TMPDIR", "USERPROFILE", "PYTHONUSERBASE"}
#: Names that begin or end so tell one CI run, one commit or one terminal from the next.
_BEGINNINGS = (
    *("GITHUB_", "RUNNER_", "ACTIONS_", "CI_", "GITLAB_", "READTHEDOCS_", "CIRCLE_", "TRAVIS_"),
    *("BUILDKITE_", "BUILD_", "WORKSPACE", "ImageVersion", "HOSTNAME", "INVOCATION_ID", "JOURNAL_"),
    *("SSH_C", "SSH_TTY", "TMUX", "VSCODE_", "GPG_TTY", "OLDPWD", "SHLVL", "PYTEST_CURRENT_TEST"),
    *("GIT_AUTHOR_", "GIT_EDITOR", "GIT_EXEC_PATH", "GIT_REFLOG_ACTION", "PRE_COMMIT"),
)
_ENDINGS = ("RUN_ID", "JOB_ID", "BUILD_ID", "SESSION_ID", "WINDOWID", "_PID")


def is_ours(variable: str) -> bool:
    return variable in _OURS or variable.startswith("COPYFROM_")


def is_of_one_run(variable: str) -> bool:
    """If so, a job can ask for it by name, but does not find it by going through ``os.environ``.

    Many libraries go through the environment as they are imported. If they saw the number of a CI
    run there, no result could be recalled in the next run.
    """
    is_named_so = variable.startswith(_BEGINNINGS) or variable.endswith(_ENDINGS) or variable == "_"
    return is_named_so and variable != "GITHUB_TOKEN"
