"""The ways in which GitHub refuses a field."""

from graphql import FieldNode

from tests.fake_github.graph import refusal
from tests.fake_github.messages import Reply

WAYS = ["unknown field", "scope", "no location", "timeout", "forbidden", "error"]


def refused_fields(document, ways):
    """Each refused field with its way. A query's or fragment's name means its first inner field."""
    found = []
    for definition in document.definitions if ways else []:
        fields = list(_fields(definition))
        found += [(field, ways[field.name.value]) for field in fields if field.name.value in ways]
        if way := ways.get(definition.name.value):
            outer = ("repository", "pullRequest", "__typename")
            found += [(field, way) for field in fields if field.name.value not in outer][:1]
    return found


def _fields(node):
    for child in node.selection_set.selections if getattr(node, "selection_set", None) else []:
        if isinstance(child, FieldNode):
            yield child
        yield from _fields(child)


def location(node):
    return {"line": node.loc.start_token.line, "column": node.loc.start_token.column}


def of_the_whole_query(refused, headers):
    errors = []
    for field, way in refused:
        name = field.name.value
        if way == "timeout":
            return Reply({"message": "We couldn't respond to your request in time."}, 502)
        if way == "no location":
            errors.append({"message": "This query cannot be run."})
        elif way == "unknown field":
            extensions = {"code": "undefinedField", "fieldName": name}
            message = f"Field '{name}' doesn't exist on this type"
            errors.append(
                {"extensions": extensions, "locations": [location(field)], "message": message}
            )
        elif way == "scope":
            message = (
                "Your token has not been granted the required scopes to execute this query. "
                f"The '{name}' field requires one of the following scopes: ['repo']."
            )
            errors.append(
                {"type": "INSUFFICIENT_SCOPES", "locations": [location(field)], "message": message}
            )
    return Reply({"errors": errors}, 200, headers) if errors else None


def of_a_field(refused, info):
    for field, way in refused:
        if any(field is node for node in info.field_nodes):
            if way == "forbidden":
                return refusal("FORBIDDEN", "Resource not accessible by integration")
            return refusal("INTERNAL", "This field could not be loaded.")
    return None
