"""The one exception that retrolight raises for bad input."""


class RetrolightError(ValueError):
    """Bad input. The message is one line: the file or argument, the cause and the remedy.

    >>> import retrolight as rl
    >>> rl.Light(flicker=2)
    Traceback (most recent call last):
    retrolight.errors.RetrolightError: flicker must be a number from 0 to 1, not 2
    """
