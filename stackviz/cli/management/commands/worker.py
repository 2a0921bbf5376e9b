from stackviz.cli.background import CeleryCommand


class Command(CeleryCommand):
    help = "Run a Celery worker. Start as many as you like."
    celery_arguments = ["worker", "--without-mingle", "--without-gossip", "--without-heartbeat"]
