from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class NotifyConfig(AppConfig):
    name = "stackviz.notify"

    def ready(self) -> None:
        from stackviz.notify import channels, news
        from stackviz.stacks.signals import stacks_changed

        stacks_changed.connect(news.record)
        user_logged_in.connect(channels.open_inbox)
