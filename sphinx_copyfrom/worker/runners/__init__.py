"""Run statements inside the set-up and teardown of the project's test runner."""
