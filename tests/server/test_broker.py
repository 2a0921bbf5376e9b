import errno
import shutil
import subprocess
from pathlib import Path

import pytest
from celery import Celery
from kombu.exceptions import OperationalError

from stackviz.server import broker
from tests.processes import free_port, wait_for

DAMAGED = [b"", b'{"body": "W1', b"\0\xff" * 50, b"[]", b"{}", b'{"properties": {}}']


@pytest.fixture
def queue(tmp_path):
    with Celery(set_as_current=False) as app:
        app.conf.update(broker.celery_settings(tmp_path))
        with app.connection_for_write() as connection:
            yield connection.SimpleQueue("test", no_ack=True)


@pytest.mark.parametrize("content", DAMAGED)
def test_a_damaged_message_is_dropped(queue, tmp_path, content):
    (tmp_path / "0.test.msg").write_bytes(content)
    queue.put("sound")
    assert queue.get_nowait().payload == "sound"
    assert not list(tmp_path.iterdir())


def test_the_queue_may_be_deleted_while_it_is_in_use(queue, tmp_path):
    shutil.rmtree(tmp_path)
    assert queue.qsize() == 0
    queue.put("sound")
    assert queue.get_nowait().payload == "sound"


def test_a_full_disk_is_one_line_and_leaves_no_file(queue, tmp_path, monkeypatch, caplog):
    def fill_up(path, text):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_up)
    queue.put("lost")
    assert caplog.messages == [
        f"Cannot write to {tmp_path}: No space left on device. Check its disk."
    ]
    assert not list(tmp_path.iterdir())


def test_serve_works_on_a_damaged_queue(installation):
    folder = installation.home / "queue"
    (folder / "control").mkdir(parents=True)
    (folder / "control" / "stackviz.exchange").write_text("[[")
    for index, content in enumerate(DAMAGED):
        (folder / f"{index}.stackviz.msg").write_bytes(content)
    server = installation.serve()
    client = installation.client(server)
    wait_for(lambda: client.get("/healthz").json()["worker"], "the worker")
    assert "Traceback" not in server.output


def test_redis_over_tls_needs_a_trusted_certificate_for_its_name(installation, monkeypatch):
    if not (shutil.which("redis-server") and shutil.which("openssl")):
        pytest.skip("redis-server or openssl is not installed")
    port, pem = free_port(), installation.folder / "redis.pem"
    new_certificate = "req -x509 -nodes -newkey rsa:2048 -subj /CN=redis -keyout redis.key"
    for_loopback = "-addext subjectAltName=IP:127.0.0.1 -out redis.pem"
    command = f"openssl {new_certificate} {for_loopback}"
    subprocess.run(command.split(), cwd=installation.folder, check=True, capture_output=True)
    tls = f"--tls-port {port} --tls-cert-file redis.pem --tls-key-file redis.key"
    command = f"redis-server --bind 127.0.0.1 --port 0 {tls} --tls-auth-clients no"
    installation.spawn(command.split()).expect("Ready to accept")

    def connect(host, query=""):
        url = f"rediss://{host}:{port}/0{query}"
        monkeypatch.setenv("CELERY_BROKER_URL", url)
        with Celery(set_as_current=False) as app:
            app.conf.update(broker.redis_settings(url))
            with app.connection_for_read() as connection:
                return connection.ensure_connection(max_retries=0).connected

    assert connect("127.0.0.1", f"?ssl_ca_certs={pem}")
    with pytest.raises(OperationalError, match="certificate verify failed"):
        connect("127.0.0.1")
    with pytest.raises(OperationalError, match="mismatch"):
        connect("localhost", f"?ssl_ca_certs={pem}")
