from typing import Any

from django.core.management import BaseCommand, CommandError

from stackviz.errors import UserError


class ProductCommand(BaseCommand):
    """A command that ends a user's mistake with one line and a non-zero exit."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except UserError as error:
            raise CommandError(str(error)) from error
