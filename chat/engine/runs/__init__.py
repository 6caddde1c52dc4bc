"""Answers a conversation: the queue, its worker, and recovery after a crash."""
