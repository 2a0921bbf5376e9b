"""Webhooks leave the web server its memory and its threads."""

import json
import random
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice
from urllib.parse import urlencode

import pytest
from django.db import connection, transaction
from django.test import Client

from stackviz.stacks import repositories
from stackviz.sync import requests, webhook
from tests.fake_github.webhooks import SECRET, signed

EVENT = {"repository": {"full_name": "acme/app"}, "pull_request": {"number": 1}}


@pytest.fixture
def repository(settings):
    settings.GITHUB_WEBHOOK_SECRET = SECRET
    return requests.follow("acme/app")


def post(body, content_type="application/json"):
    headers = signed(body, "pull_request")
    del headers["Content-Type"]
    return Client().post("/webhooks/github", body, content_type, headers=headers).status_code


def test_a_form_is_decoded_as_it_was_encoded():
    rng = random.Random(1)
    for _ in range(300):
        text = "".join(rng.choices("%+=&_ \r\n\t3Dé🚀", k=rng.randrange(30)))
        form = urlencode({"my_payload": "1", "payload": text, "other": "2"})
        assert webhook._form_payload(form.encode()) == text.encode()


@pytest.mark.django_db
def test_a_large_form_takes_memory_in_proportion(repository):
    event = {**EVENT, "issue": {"pull_request": {"junk": [{}] * 300_000}}}
    form = urlencode({"payload": json.dumps(event)}).encode()
    post(b"{}")  # loads the views
    tracemalloc.start()
    try:
        assert post(form, "application/x-www-form-urlencoded") == 202
        assert tracemalloc.get_traced_memory()[1] < 7 * len(form)
    finally:
        tracemalloc.stop()


@pytest.mark.django_db(transaction=True)
def test_one_webhook_waits_for_a_suspended_writer_and_the_rest_give_up(repository, monkeypatch):
    monkeypatch.setattr(webhook._storing, "patience_seconds", 0.2)
    together = threading.Barrier(10)

    def deliver():
        together.wait(30)
        try:
            return post(json.dumps(EVENT).encode())
        finally:
            connection.close()

    with ThreadPoolExecutor(10) as pool:
        with transaction.atomic():
            repositories.lock(repository)
            answers = as_completed([pool.submit(deliver) for _ in range(10)], timeout=30)
            assert [answer.result() for answer in islice(answers, 9)] == [503] * 9
        assert next(answers).result() == 202
    assert post(json.dumps(EVENT).encode()) == 202
