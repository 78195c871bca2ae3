"""Tile maps, and the levels that Tiled saves."""
