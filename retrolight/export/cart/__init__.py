"""The steps that the exports to every fantasy console share."""
