"""`journey serve --workers N`: a parent that supervises, and children that serve."""
