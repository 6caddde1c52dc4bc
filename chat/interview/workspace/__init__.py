"""The operator's pages: building, sharing and reading a journey. They live in the Django admin."""
