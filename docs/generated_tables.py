"""``generated-table``: the reference page's tables, made from the code."""

from dataclasses import fields

from sphinx.util.docutils import SphinxDirective

from sphinx_copyfrom.checks import built_in
from sphinx_copyfrom.core import kinds, limits
from sphinx_copyfrom.core import settings as config


def _settings(cls, prefix):
    yield "Name", "Default", "Meaning"
    for field in fields(cls):
        default = "[]" if field.default == () else repr(field.default)
        shown = field.metadata["shown"] or f"`{default}`"
        yield f"`{prefix}{field.name}`", shown, field.metadata["meaning"]


def _findings():
    yield "Subtype", "Usual cause", "Cure"
    for kind in built_in().kinds:
        yield f"`{kind}`", kind.cause, kind.cure


def _limits():
    yield "What", "Limit"
    for name, value in vars(limits).items():
        if name.isupper() and name != "IMPORT_SECONDS":
            yield name.replace("_", " ").capitalize(), f"{value:,}"


TABLES = {
    "settings": lambda: _settings(config.Settings, config.PREFIX),
    "library": lambda: _settings(config.LibrarySettings, ""),
    "findings": _findings,
    "limits": _limits,
}


class GeneratedTable(SphinxDirective):
    required_arguments = 1

    def run(self):
        for module in (config, kinds, limits):
            self.env.note_dependency(module.__file__)
        heading, *rows = TABLES[self.arguments[0]]()
        lines = [heading, ["---"] * len(heading), *rows]
        return self.parse_text_to_nodes("\n".join(f"| {' | '.join(line)} |" for line in lines))


def setup(app):
    app.add_directive("generated-table", GeneratedTable)
    return {"parallel_read_safe": True}
