"""A journey's interviews: finding, reading, sorting out and filling in."""
