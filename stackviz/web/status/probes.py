"""Quick signs that the database is damaged. `stackviz doctor` makes the slow, complete check."""

import sys
from typing import Any

from django.apps import apps
from django.core.cache import cache
from django.core.signals import got_request_exception
from django.db import DatabaseError, InternalError
from django.dispatch import receiver

_DAMAGE_KEY = "database-damage"
_REMEMBERED_SECONDS = 300


def read_every_table() -> None:
    """Raises Django's DatabaseError if the first or last row of a table cannot be read."""
    ours = (model for model in apps.get_models() if model.__module__.startswith("stackviz."))
    for model in ours:
        for order in ("pk", "-pk"):
            model._base_manager.order_by(order).values_list().first()


def a_page_met_damage() -> bool:
    return _DAMAGE_KEY in cache


@receiver(got_request_exception)
def _remember_damage(**_: Any) -> None:
    # SQLite reports a corrupt page as the first of these, and PostgreSQL as the second.
    if type(sys.exception()) in (DatabaseError, InternalError):
        cache.set(_DAMAGE_KEY, True, _REMEMBERED_SECONDS)
