"""The steps that the exports to Godot and GLSL share."""
