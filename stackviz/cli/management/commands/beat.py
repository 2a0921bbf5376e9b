from stackviz.cli.background import CeleryCommand


class Command(CeleryCommand):
    help = "Run the Celery scheduler. One is enough; a second does no harm."
    celery_arguments = ["beat"]
