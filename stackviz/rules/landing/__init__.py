"""What the repository would let land now, and by which command."""
