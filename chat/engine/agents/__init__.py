"""What an agent is: its hooks, its cards, and the models that it can name."""
