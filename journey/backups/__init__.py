"""`journey backup` and `journey restore`: one file with the database, the secret key and the uploads."""
