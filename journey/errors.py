class SetupError(Exception):
    """Something that whoever runs Journey must put right. It is shown as one line, with no traceback."""
