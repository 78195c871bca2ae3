"""Maps from the Tiled editor, as XML (.tmx) or JSON (.tmj). Start at `level.read`."""
