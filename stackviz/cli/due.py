from django.utils import timezone

from stackviz.stacks.models import Repository


def catch_up(repository: Repository) -> None:
    """Judge again the stacks that time has changed, since no worker may be running to do it."""
    if repository.stacks.filter(look_again_at__lte=timezone.now()).exists():
        from stackviz.stacks.rebuild import rebuild_due  # slow to import

        rebuild_due(repository=repository)
