"""Files in, sprites out: art with its settings and its maps, loaded or baked to disk."""
