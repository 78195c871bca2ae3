"""What the editor's brushes and selections do, as pure functions of arrays."""
