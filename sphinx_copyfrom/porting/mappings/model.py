from ..model.mapping import Category, MappingRequest, Row
from ..model.result import MappingResult

Side = str
__all__ = ["Category", "MappingRequest", "MappingResult", "Row", "Side"]
