"""Everything about a PR beyond its core, a file for each part. See `parts.py`."""
