from typing import Any

from django.conf import settings

from stackviz.accounts import credentials
from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError


class Command(ProductCommand):
    help = "Print a link that signs you in to the local server, once."

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.HOSTED:
            raise UserError(f"This server uses GitHub sign-in. Open {settings.SITE_URL}/-/login.")
        self.stdout.write(credentials.new_link())
