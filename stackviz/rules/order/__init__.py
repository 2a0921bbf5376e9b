"""Which PR sits on which, and which PRs form a stack."""
