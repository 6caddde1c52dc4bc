"""`journey evaluate`: scripted respondents take the bundled interview, and their answers are marked."""
