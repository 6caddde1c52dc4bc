"""Translates other products' forms into journeys. `formats.read_form` is the way in."""
