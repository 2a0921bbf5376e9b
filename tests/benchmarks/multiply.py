"""Ten times the data in a tenth of the time: copies stored rows inside the database."""

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

_STEP = 10_000_000  # more than any id or PR number of the original
_SHIFTED = {
    "id",
    "stack_id",
    "pull_id",
    "commit_id",
    "number",
    "parent",
    "pull",
    "source",
    "target",
}
_PREFIXED = {"head_ref", "base_ref", "head_sha", "oid", "subject"}
_TABLES = """Stack PullRequest StackTerm Mention Landing CauseHit ReviewRequest TrunkCommit
    TrunkEffect"""


@transaction.atomic
def multiply(times: int) -> None:
    """The copies are in the same repository, with the same authors, labels and causes."""
    models = [apps.get_model("stacks", name) for name in _TABLES.split()]
    with connection.cursor() as cursor:
        for copy in range(1, times):
            for model in models:
                table, columns = model._meta.db_table, [f.column for f in model._meta.fields]
                names = ", ".join(map(connection.ops.quote_name, columns))
                values = ", ".join(_copied(column, copy) for column in columns)
                cursor.execute(
                    f"INSERT INTO {table} ({names}) SELECT {values} FROM {table} WHERE id < {_STEP}"
                )
        for sql in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(sql)


def _copied(column: str, copy: int) -> str:
    name = connection.ops.quote_name(column)
    if column in _SHIFTED:
        return f"{name} + {copy * _STEP}"
    if column in _PREFIXED:
        return f"'{copy}' || {name}"
    if column == "activity_at":
        # Older, so that a board's first page is not ten copies of a few stacks.
        if connection.vendor == "sqlite":
            return f"datetime({name}, '-{copy * 30} days')"
        return f"{name} - interval '{copy * 30} days'"
    return name
