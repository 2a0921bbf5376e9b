"""What fails on a PR, why, and whose fault it is."""
