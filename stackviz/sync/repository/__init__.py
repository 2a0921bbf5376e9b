"""Which repository is this, and what holds for all of its PRs?"""
