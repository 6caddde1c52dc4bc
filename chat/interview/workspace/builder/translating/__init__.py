"""The builder's page for a journey's languages and translations."""
