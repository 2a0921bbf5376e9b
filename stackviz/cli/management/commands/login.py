from typing import Any

from django.conf import settings
from django.urls import reverse

from stackviz.accounts import credentials
from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError


class Command(ProductCommand):
    help = "Print a link that signs you in to the local server, once."

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.HOSTED:
            page = settings.SITE_URL + reverse("sign-in")
            raise UserError(f"This server uses GitHub sign-in. Open {page}.")
        self.stdout.write(credentials.new_link())
