"""What the interviews come to, in figures and charts."""
