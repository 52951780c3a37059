"""Where the site keeps the page of an API, and the label that the page must have."""

from __future__ import annotations

_FOLDER, _SUFFIX = "api", "_cn"
LABEL_PREFIX = f"cn_{_FOLDER}_"
#: These pages list other pages, and choose their own labels.
_LISTS = ("Overview_cn", "index_cn")


def page_of(name: str) -> str:
    """Return the page of a dotted name, such as ``api/paddle/nn/Linear_cn``."""
    return f"{_FOLDER}/{name.replace('.', '/')}{_SUFFIX}"


def api_of(page: str) -> str:
    """Return the dotted name that a page's path stands for, or "" if it is no API page."""
    *folders, stem = page.split("/")
    if _FOLDER not in folders or not stem.endswith(_SUFFIX) or stem in _LISTS:
        return ""
    return ".".join([*folders[folders.index(_FOLDER) + 1 :], stem.removesuffix(_SUFFIX)])


def label_of(page: str) -> str:
    """Return the label of an API page, such as ``cn_api_paddle_nn_Linear``."""
    return LABEL_PREFIX + api_of(page).replace(".", "_")
