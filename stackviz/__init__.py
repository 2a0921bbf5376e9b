"""A self-hosted board for teams that stack pull requests with ghstack."""

__version__ = "0.2.0"
