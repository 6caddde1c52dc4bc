"""Who may do what with a journey, and the log of what they did."""
