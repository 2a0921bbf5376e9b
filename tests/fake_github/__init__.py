"""A GitHub on loopback, which runs the product's real queries against a part of the real schema."""

from tests.fake_github.messages import Reply, Request
from tests.fake_github.repository import FakeRepository, check, status
from tests.fake_github.server import FakeGitHub

__all__ = ["FakeGitHub", "FakeRepository", "Reply", "Request", "check", "status"]
