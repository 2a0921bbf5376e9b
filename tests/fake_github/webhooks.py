import hmac
import json
import uuid

SECRET = "It's a Secret to Everybody"


def signed(body, event, key=None):
    return {
        "Content-Type": "application/json",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": key or str(uuid.uuid4()),
        "X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest(),
    }


def delivery(repo, event, **payload):
    """The body and headers that GitHub would post."""
    body = json.dumps({"repository": {"id": repo.id, "full_name": repo.name}, **payload}).encode()
    return body, signed(body, event)
