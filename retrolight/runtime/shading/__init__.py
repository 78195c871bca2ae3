"""From the G-buffer and the lights to lit pixels. Start at reference.py."""
