"""What the person who answers can open and do."""
