"""What a person can do in a conversation. Each command is one transaction and is safe to repeat."""
