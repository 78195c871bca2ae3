"""The editor without its window: an open file of art, its history, and the light it is seen in."""
