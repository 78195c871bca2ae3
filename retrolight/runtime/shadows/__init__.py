"""Which pixels each light reaches, past walls and past the height map."""
