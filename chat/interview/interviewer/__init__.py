"""Leads the conversation: the prompt, the tools, and guided mode."""
