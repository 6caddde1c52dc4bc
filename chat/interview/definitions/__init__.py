"""What a journey asks: its file format, the checks on it, and publishing."""
