"""Give page names to the files outside a site, and group them so that no module names clash."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from ..readers.module_names import import_root, locate
from .site import Site


@dataclass
class Batch:
    """Files in which each top-level name means one module."""

    #: By the name of each page, its path from the project's folder.
    pages: dict[str, Path] = field(default_factory=dict)
    #: By top-level name, the folder that it is imported from.
    import_roots: dict[str, str] = field(default_factory=dict)

    @property
    def modules(self) -> list[str]:
        return sorted(name for name, path in self.pages.items() if path.suffix == ".py")


def batches_of(site: Site) -> list[Batch]:
    """Return one batch, and a further one for each module whose name is taken."""
    batches = [Batch()]
    names: set[str] = set()
    modules = {file: locate(file, site.root) for file in site.files if file.suffix == ".py"}
    # Where names clash, the first batch gets the package, or else the module nearest to the top.
    ranked = sorted(modules.values(), key=lambda m: (not m.is_in_a_package, len(m.base.parts)))
    batch_of: dict[tuple[Path, str], Batch] = {}
    for module in ranked:
        if (module.base, module.top) in batch_of:
            continue
        if all(module.top in batch.import_roots for batch in batches):
            batches.append(Batch())
        batch = next(batch for batch in batches if module.top not in batch.import_roots)
        batch.import_roots[module.top] = str(import_root(module))
        batch_of[module.base, module.top] = batch
    for file in site.files:
        path, batch = file.relative_to(site.root), batches[0]
        name = path.with_suffix("").as_posix()
        if file in modules:
            name, batch = modules[file].name, batch_of[modules[file].base, modules[file].top]
        is_taken = name in names or (site.parts != () and any(site.srcdir.glob(f"{name}.*")))
        names.add(name)
        batch.pages[path.as_posix() if is_taken else name] = path
    return batches
