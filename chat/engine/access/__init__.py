"""Who may use a conversation, how often, and with how much text."""
