"""Figures across a repository, for the pages, the API and the daily digest."""
