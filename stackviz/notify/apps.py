from typing import Any

from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


def _record_news(**arguments: Any) -> None:
    from stackviz.notify import news  # slow to import, and the reading commands seldom need it

    news.record(**arguments)


class NotifyConfig(AppConfig):
    name = "stackviz.notify"

    def ready(self) -> None:
        from stackviz.notify import channels
        from stackviz.stacks.signals import stacks_changed

        stacks_changed.connect(_record_news)
        user_logged_in.connect(channels.open_inbox)
