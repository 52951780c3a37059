"""The plug-in for PaddlePaddle's site, which builds on the plug-in for porting guides."""

from ..plugins import Plugin
from .aliases import Aliases
from .defaults import with_defaults
from .index_tables import IndexTables
from .missing import MissingApis
from .rules import SiteRules
from .written_defaults import WrittenDefaults

PLUGIN = Plugin(
    (Aliases(), IndexTables(), MissingApis(), SiteRules(), WrittenDefaults()),
    f"{__package__}.sphinx:setup",
    with_defaults,
    commands={
        "draft": f"{__package__}.api_draft:page",
        "map": f"{__package__}.mapping_draft:draft",
    },
)
