"""What `journey serve` is made of."""
