"""Draw the README's picture from the coloured output of a real first run."""

import html
import re
import shutil

from . import transcripts

FILE = transcripts.ROOT / "docs/first-run.svg"
COMMAND = "sphinx-copyfrom check docs"
#: The SVG attribute for each parameter of an ANSI escape sequence.
STYLES = {
    "1": 'font-weight="bold"',
    "31": 'fill="#ff7b72"',
    "32": 'fill="#7ee787"',
    "34": 'fill="#79c0ff"',
    "36": 'fill="#56d4dd"',
}
CHARACTER_WIDTH, LINE_HEIGHT, MARGIN = 8, 16, 16
_STYLED = re.compile(r"\x1b\[([\d;]+)m(.*?)\x1b\[0m")


def _first_run():
    """Return the lines that a terminal shows for the command, with their escape sequences."""
    with transcripts.new_terminal() as terminal:
        shutil.copytree(transcripts.ROOT / "example_docs/faulty", terminal.folder / "faulty")
        terminal.env.update(NO_COLOR="", FORCE_COLOR="1")
        output = terminal.run(f"cd faulty && {COMMAND}", 1)
    return [f"$ \x1b[1m{COMMAND}\x1b[0m", *output.splitlines()]


def _span(styled):
    return f"<tspan {' '.join(STYLES[each] for each in styled[1].split(';'))}>{styled[2]}</tspan>"


def current():
    """Return the picture of today's output, as SVG."""
    lines = _first_run()
    width = CHARACTER_WIDTH * max(len(_STYLED.sub(r"\2", line)) for line in lines) + 2 * MARGIN
    height = LINE_HEIGHT * len(lines) + 2 * MARGIN
    texts = "".join(
        f'<text x="{MARGIN}" y="{MARGIN + LINE_HEIGHT * number - 4}" xml:space="preserve">'
        f"{_STYLED.sub(_span, html.escape(line, quote=False))}</text>\n"
        for number, line in enumerate(lines, 1)
        if line
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="13" fill="#e6edf3" '
        'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#161b22"/>\n{texts}</svg>\n'
    )


if __name__ == "__main__":
    FILE.write_text(current(), encoding="utf-8")
