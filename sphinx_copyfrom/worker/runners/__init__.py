"""The project's own test runner, which does its real set-up round our statements."""
