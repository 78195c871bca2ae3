"""What a picture does not say about itself: its grid, its scale and its drop shadow."""
