from django.urls import path

from stackviz.sync import webhook

# The mark of `accounts.access.public`, a layer above. The view checks GitHub's signature itself.
webhook.receive.access = "public"  # type: ignore[attr-defined]

urlpatterns = [path("webhooks/github", webhook.receive, name="github-webhook")]
