"""One package for each wire format, and the "provider:model" registry. Nothing here imports Django."""
