"""Running a query, and pricing it by GitHub's formula."""

import re
from functools import lru_cache, partial
from pathlib import Path

import graphql
from graphql import FieldNode, FragmentDefinitionNode, FragmentSpreadNode

from tests.fake_github import subjects
from tests.fake_github.graph import root
from tests.fake_github.refusals import location


def _build_schema():
    texts = [Path(__file__).with_name("schema.graphql").read_text(), *subjects.each("SCHEMA")]
    schema = graphql.build_schema("\n".join(texts))
    for fields in subjects.each("FIELDS"):
        for name, resolve in fields.items():
            type_name, field_name = name.split(".")
            schema.type_map[type_name].fields[field_name].resolve = partial(_extended, resolve)
    return schema


def _extended(resolve, source, info, **arguments):
    """What `resolve` returns may be a function of the arguments, as `connection()` is."""
    if error := info.context and info.context(info):
        return error
    value = resolve(source.get("graph"), source, **arguments)
    return value(info, **arguments) if callable(value) else value


SCHEMA = _build_schema()
# GitHub's own Int does not stop at 32 bits in answers.
graphql.GraphQLInt.serialize = graphql.GraphQLInt.coerce_output_value = int


_valid_shapes = set()


@lru_cache(maxsize=64)
def parse(query):
    """Validating is slow, so a query that only names other PRs than a valid one is trusted."""
    document, shape = graphql.parse(query), re.sub(r"(?<=\(number: )\d{1,9}\b", "", query)
    if shape not in _valid_shapes:
        errors = graphql.validate(SCHEMA, document)
        assert not errors, errors
        _valid_shapes.add(shape)
    return document


def price(document, variables):
    """The query's points, and the most nodes that it could return."""
    fragments = {
        node.name.value: node
        for node in document.definitions
        if isinstance(node, FragmentDefinitionNode)
    }
    connections = nodes = 0
    waiting = [(graphql.get_operation_ast(document), 1)]
    while waiting:
        node, parents = waiting.pop()
        if isinstance(node, FragmentSpreadNode):
            node = fragments[node.name.value]
        for argument in node.arguments or () if isinstance(node, FieldNode) else ():
            if argument.name.value in ("first", "last"):
                connections += parents
                parents *= graphql.value_from_ast_untyped(argument.value, variables)
                nodes += parents
        if node.selection_set:
            waiting += [(child, parents) for child in node.selection_set.selections]
    return max(1, int(connections / 100 + 0.5)), nodes


class _SharingExecutor(graphql.Executor):
    """Works out a check once for a query, however many PRs share it. Thousands do."""

    def complete_object_value(self, kind, fields, info, path, source, *rest):
        complete = partial(super().complete_object_value, kind, fields, info, path, source, *rest)
        if "shared" not in source:
            return complete()
        known = self.root_value.setdefault("completed", {})
        key = id(source["shared"]), *(id(field.node) for field in fields)
        if key not in known:
            known[key] = complete()
        return known[key]


def execute(github, document, variables, spoil=None):
    """`spoil(info)` may return an error to put in a field's place."""

    def resolve(source, info, **arguments):
        return spoil(info) or graphql.default_field_resolver(source, info, **arguments)

    result = graphql.execute_sync(
        SCHEMA,
        document,
        root(github),
        context_value=spoil,
        variable_values=variables,
        field_resolver=resolve if spoil else None,
        executor_class=None if spoil else _SharingExecutor,
    )
    reply = {"data": result.data}
    for error in result.errors or []:
        if not isinstance(error.original_error, graphql.GraphQLError):
            raise error  # a bug in the fake
        entry = {"message": error.message, "path": error.path, **error.extensions}
        entry["locations"] = [location(node) for node in error.nodes]
        reply.setdefault("errors", []).append(entry)
    return reply
