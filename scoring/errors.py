class InputError(ValueError):
    """Input that cannot be used. The message is written for whoever supplied it."""
