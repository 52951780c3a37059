"""What users may rely on. A name may be added here, and never removed or changed."""

import importlib
import inspect
from dataclasses import fields

from sphinx_copyfrom import config
from sphinx_copyfrom.findings import Kind, Status
from sphinx_copyfrom.mappings.model import Category
from sphinx_copyfrom.sphinxext import ApiConversion, ApiMapping, ApiMappingIndex, CopyFrom


def test_python_names():
    public = {"": ["__version__", "setup"], ".paddle": ["setup"], ".cli": ["main"]}
    for module, names in public.items():
        assert importlib.import_module(f"sphinx_copyfrom{module}").__all__ == names
    main = importlib.import_module("sphinx_copyfrom.cli").main
    assert list(inspect.signature(main).parameters) == ["argv"]


def test_settings():
    assert {name.removeprefix("copyfrom_"): v for name, v in config.defaults().items()} == {
        "libraries": {},
        "run": True,
        "jobs": 0,
        "timeout": 60,
        "memory_mb": 4096,
        "network": False,
        "capabilities": [],
        "check_signatures": False,
        "baseline": "",
        "cache_dir": "",
        "report_dir": "",
        "preview_url": "",
        "compare_to": "",
    }
    assert " ".join(field.name for field in fields(config.LibrarySettings)) == (
        "python setup namespace require source compare rtol atol normalize ignore_parameters "
        "isolation optional"
    )


def test_warning_types_statuses_and_categories():
    assert " ".join(Kind) == (
        "syntax import stale-library missing-object missing-example example-error example-output "
        "example-timeout example-crash example-network signature mapping conversion leftover "
        "baseline"
    )
    assert " ".join(Status) == "passed partial verified unverified skipped failed missing"
    assert " ".join(Category) == (
        "no-parameters identical renamed target-extra defaults-differ source-extra usage-differs "
        "types-differ returns-differ composite removable missing"
    )


def test_directive_options():
    directives = (CopyFrom, ApiMapping, ApiConversion, ApiMappingIndex)
    assert [" ".join(directive.readers) for directive in directives] == [
        "caption name class linenos lineno-start emphasize-lines force source no-run compare",
        "category name",
        "compare rtol atol requires",
        "depth unmapped",
    ]
