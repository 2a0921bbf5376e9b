"""What holds for a whole repository, a file for each part. See `parts.py`."""
