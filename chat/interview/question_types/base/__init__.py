"""What the question types are built from."""
