from stackviz.settings.base import env

NOTIFY_DELAY_SECONDS = env.int("STACKVIZ_NOTIFY_DELAY_SECONDS", 120)
