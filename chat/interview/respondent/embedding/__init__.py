"""A journey inside another site's page."""
