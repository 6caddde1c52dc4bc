"""`journey evaluate`: simulated respondents take an interview, and their answers are marked."""
