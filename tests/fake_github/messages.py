"""What the fake is sent, and what it sends."""

from dataclasses import dataclass, field
from email.message import Message


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    operation: str = ""  # a GraphQL query's name
    points: int = 0

    @property
    def token(self):
        return self.headers.get("Authorization", "").partition(" ")[2]


@dataclass
class Reply:
    body: object = b""  # bytes, or anything for JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
