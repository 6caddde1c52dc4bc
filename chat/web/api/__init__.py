"""The HTTP API: the AI SDK's streams, and read-only JSON. See docs/developers/api.md."""
