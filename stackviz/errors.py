class UserError(Exception):
    """A problem the user can fix. Its message is one line: the cause, then what to do."""
