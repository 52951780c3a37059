from ..calls.snippets import read_snippet
from .directive import split_sides

__all__ = ["read_snippet", "split_sides"]
