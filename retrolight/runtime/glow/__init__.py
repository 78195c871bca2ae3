"""Light from glowing pixels. Start at field.py."""
