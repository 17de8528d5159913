"""Ranked search, the inventory and reading, straight from the files."""
