"""Running a query, and pricing it by GitHub's formula."""

from functools import lru_cache
from pathlib import Path

import graphql
from graphql import FieldNode, FragmentDefinitionNode, FragmentSpreadNode

from tests.fake_github.graph import root

SCHEMA = graphql.build_schema(Path(__file__).with_name("schema.graphql").read_text())
# GitHub's own Int does not stop at 32 bits in answers.
graphql.GraphQLInt.serialize = graphql.GraphQLInt.coerce_output_value = int


@lru_cache(maxsize=256)
def parse(query):
    document = graphql.parse(query, no_location=True)
    errors = graphql.validate(SCHEMA, document)
    assert not errors, errors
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


def execute(github, document, variables, spoil=None):
    """`spoil(info)` may return an error to put in a field's place."""

    def resolve(source, info, **arguments):
        return spoil(info) or graphql.default_field_resolver(source, info, **arguments)

    result = graphql.execute_sync(
        SCHEMA,
        document,
        root(github),
        variable_values=variables,
        field_resolver=resolve if spoil else None,
    )
    reply = {"data": result.data}
    for error in result.errors or []:
        if not isinstance(error.original_error, graphql.GraphQLError):
            raise error  # a bug in the fake
        entry = {"message": error.message, "path": error.path, **error.extensions}
        reply.setdefault("errors", []).append(entry)
    return reply
