"""Ask your results: a chat about one journey, whose figures and quotes come from tools."""
