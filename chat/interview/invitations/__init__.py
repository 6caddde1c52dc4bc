"""Invites a list of people by mail, and reminds them. See docs/invitations.md."""
