class UserError(Exception):
    """A problem the user can mend. Its message is one line: the cause, then the cure."""
