"""Runs agents and stores their conversations. Other apps use it through `chat.agents` and its siblings."""
