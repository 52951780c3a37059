"""The names of a job's inputs: everything that the job read, and so that its result depends on.

A top-level module is named as in an import. Any other input is one of these prefixes and a name.
"""

#: Without a name, each of these prefixes stands for all inputs of its kind.
DISTRIBUTION = "distribution:"
ENTRY_POINTS = "entry points:"

VARIABLE = "variable:"
#: Every environment variable whose name starts with the text that follows.
VARIABLES = "variables:"
#: The list of the names of all environment variables.
VARIABLE_NAMES = "variable names:"

#: These prefixes are followed by an absolute path. They say what the job learnt about it: a file's
#: content, the names in a folder, only that the path exists, or that it does not.
FILE = "file:"
FOLDER = "folder:"
#: The names in a folder with the size and permissions of each, as ``os.scandir`` gives them.
ENTRIES = "entries:"
PRESENT = "present:"
ABSENT = "absent:"

#: An input that cannot be tracked. A result that depends on it cannot be cached.
UNKNOWN = "unknown:"

#: The worker sets these variables for each job, so their values in the build do not matter.
_SET_FOR_JOBS = {"HOME", "PWD", "TMPDIR", "USERPROFILE", "PYTHONUSERBASE"}
#: Variables with these prefixes or suffixes differ between CI runs, commits or terminals.
_VOLATILE_PREFIXES = (
    *("GITHUB_", "RUNNER_", "ACTIONS_", "CI_", "GITLAB_", "READTHEDOCS_", "CIRCLE_", "TRAVIS_"),
    *("BUILDKITE_", "BUILD_", "WORKSPACE", "ImageVersion", "HOSTNAME", "INVOCATION_ID", "JOURNAL_"),
    *("SSH_C", "SSH_TTY", "TMUX", "VSCODE_", "GPG_TTY", "OLDPWD", "SHLVL", "PYTEST_CURRENT_TEST"),
    *("GIT_AUTHOR_", "GIT_EDITOR", "GIT_EXEC_PATH", "GIT_REFLOG_ACTION", "PRE_COMMIT"),
)
_VOLATILE_SUFFIXES = ("RUN_ID", "JOB_ID", "BUILD_ID", "SESSION_ID", "WINDOWID", "_PID")


def is_ours(variable: str) -> bool:
    """Return whether the extension itself sets this environment variable for jobs."""
    return variable in _SET_FOR_JOBS or variable.startswith("COPYFROM_")


def is_volatile_variable(variable: str) -> bool:
    """Return whether a variable differs between CI runs, commits or terminals.

    A job can read such a variable by name, but does not find it by iterating over ``os.environ``.
    Many libraries iterate over the environment on import. If they saw the number of a CI run there,
    no cached result would be valid in the next run.
    """
    if variable == "GITHUB_TOKEN":
        return False
    return (
        variable.startswith(_VOLATILE_PREFIXES)
        or variable.endswith(_VOLATILE_SUFFIXES)
        or variable == "_"
    )
