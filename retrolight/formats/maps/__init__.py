"""Normal maps, normal sprites and height maps as PNG files."""
