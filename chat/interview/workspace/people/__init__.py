"""Who works on a journey, and what they have done."""
