"""The history of failures, on PRs and on the trunk."""

from django.db import models

from stackviz.stacks.models.repositories import Repository


class FailureSighting(models.Model):
    """One cause on one commit. It outlives the push, and GitHub's own record of a re-run."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    key = models.CharField(max_length=40)
    sha = models.CharField(max_length=64)
    pull = models.IntegerField(null=True)  # null on the trunk
    author = models.CharField(max_length=100, default="")  # lower case
    at = models.DateTimeField()
    job = models.TextField()  # the first that had it
    text = models.TextField()
    symptom = models.CharField(max_length=40, default="")
    test = models.TextField(default="")
    infra = models.BooleanField(default=False)
    passed_on_rerun = models.BooleanField(default=False)
    called_flaky = models.BooleanField(default=False)  # by the classifier

    class Meta:
        indexes = [
            models.Index(fields=["repository", "key", "-at"]),
            models.Index(fields=["repository", "sha"]),
        ]
