"""Porting guides: four checks, which share ``model`` and ``calls`` and import no other."""

from typing import Any

from ..engine.check import Check
from .conversions import Conversions
from .index import CHECK as INDEXES
from .mappings import Mappings
from .replay import Replays

CHECKS: tuple[Check[Any, Any], ...] = (Mappings(), Conversions(), Replays(), INDEXES)
