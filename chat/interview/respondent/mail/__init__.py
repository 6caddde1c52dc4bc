"""Mail to respondents: how it looks, and the two that they can ask for."""
