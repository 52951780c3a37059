"""A running ``check --watch``, and what it prints."""

import queue
import signal
import subprocess
import sys
import threading


class Watcher:
    def __init__(self, project, *arguments):
        command = [*project.prefix, sys.executable, "-m", "sphinx_copyfrom", "check", *arguments]
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.process = subprocess.Popen(
            [*command, "--watch"], cwd=project.root, env=project.env, **pipes
        )
        signal.signal(signal.SIGINT, before)
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)

    def until(self, text="watching for changes"):
        """What it prints up to the line with this text."""
        said = ""
        while text not in said:
            line = self._lines.get(timeout=90)
            assert line is not None, said
            said += line
        return said

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)
