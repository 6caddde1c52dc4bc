"""Invites a list of people by mail, and reminds them. See docs/reference/invitations.md."""
