"""What leaves the site when an interview is completed or corrected: webhooks and mail."""
