"""The exceptions that Hemlight raises."""


class HemlightError(Exception):
    """Input that cannot be used. The message names the cause, in words for the user."""
