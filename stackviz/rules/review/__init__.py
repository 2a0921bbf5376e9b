"""Who has approved a PR, and whose turn it is."""
