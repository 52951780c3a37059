"""Porting guides: mappings, conversions, replays of recorded calls, and the index."""
