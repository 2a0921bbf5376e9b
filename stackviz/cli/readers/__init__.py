"""Where the reading commands get their answers: the local database, or a team's server."""

from django.conf import settings

from stackviz.cli.readers.base import Reader, Wanted

__all__ = ["Reader", "Wanted", "open_reader"]


def open_reader() -> Reader:
    if settings.TEAM_SERVER:
        from stackviz.cli.readers.server import ServerReader  # httpx is slow to import

        return ServerReader(settings.TEAM_SERVER, settings.TEAM_SERVER_TOKEN)
    from stackviz.cli.readers.database import DatabaseReader

    return DatabaseReader()
