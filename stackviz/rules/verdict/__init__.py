"""What blocks a stack, what to do about it, and how that is said."""
