"""Take over painted maps that have no baseline, above all those of retrolight 0.1."""
