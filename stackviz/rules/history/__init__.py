"""What has happened to a PR: pushes, merge attempts, lands and reverts."""
