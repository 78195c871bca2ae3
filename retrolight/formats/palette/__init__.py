"""Files of palettes and ramps, and the palettes that are known by name."""
