"""The plug-in for PaddlePaddle's site, which builds on the plug-in for porting guides."""

from ..plugins import Plugin
from .aliases import Aliases
from .defaults import with_defaults
from .missing import MissingApis

PLUGIN = Plugin((Aliases(), MissingApis()), f"{__package__}.sphinx:setup", with_defaults)
