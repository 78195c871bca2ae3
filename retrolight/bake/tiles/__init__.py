"""Bake tiles with their neighbours.

Tiles make two kinds of thing. A *figure* is small and closed, such as a tree: its tiles are put
together and baked as one sprite. *Terrain* is all that goes on and on, such as a floor or a long
platform: each of its pixels needs only the few around it, so it is baked piece by piece.
"""
