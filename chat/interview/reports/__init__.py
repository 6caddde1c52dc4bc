"""The report that a journey can end in, written by the model from the confirmed answers."""
