"""The git checkout that a command runs in."""
