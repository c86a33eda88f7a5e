"""The error that every reader raises."""


class InputError(ValueError):
    """The user's input cannot be used. The message names the place and the cause."""
