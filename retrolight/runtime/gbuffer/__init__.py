"""The G-buffer: the colour, normal and attributes of each pixel drawn, before any light."""
