"""The plug-in for porting guides: its checks, which share ``model`` and ``calls``."""

from ..plugins import Plugin
from .conversions import Conversions
from .index import Indexes
from .mappings import Mappings
from .releases.tables import UpgradeTables
from .replay import Replays

PLUGIN = Plugin(
    checks=(Mappings(), Conversions(), Replays(), Indexes(), UpgradeTables()),
    sphinx_setup=f"{__name__}.sphinx:setup",
    commands={"map": f"{__name__}.draft:draft"},
)
