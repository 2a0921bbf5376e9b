from django.db import models


class Heartbeat(models.Model):
    """When a worker last ran a task that beat sent through the broker."""

    worker = models.CharField(max_length=255, primary_key=True)
    at = models.DateTimeField()
