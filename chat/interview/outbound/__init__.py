"""What leaves the site: exports, webhooks and mail."""
