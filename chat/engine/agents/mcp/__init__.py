"""Gives an agent the tools of an MCP server. The SDK is imported only when a server is used."""
