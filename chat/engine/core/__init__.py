"""The agent loop and its vocabulary. Nothing here imports Django."""
