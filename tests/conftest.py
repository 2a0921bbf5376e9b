import os
from pathlib import Path

import pytest
from celery import Task
from django.core.cache import cache


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("STACKVIZ_CORPUS")
    if not folder:
        pytest.skip("STACKVIZ_CORPUS does not name the corpus")
    return Path(folder)


@pytest.fixture(autouse=True)
def empty_cache():
    cache.clear()


@pytest.fixture
def eager_tasks(monkeypatch):
    """Run a queued Celery task at once. As in a worker, its error is only logged."""
    monkeypatch.setattr(Task, "apply_async", lambda task, args, **options: task.apply(args))
