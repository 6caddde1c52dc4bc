"""The HTTP API: the AI SDK's streams, and read-only JSON. See docs/api.md."""
