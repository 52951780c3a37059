"""Seeded measurements on real projects that are too long for CI. Each is a task of dev.py."""
