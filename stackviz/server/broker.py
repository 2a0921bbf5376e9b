"""How Celery reaches its queue: Redis, or a folder with one file for each message.

A message only says to look for due work, so one that cannot be written or read is dropped.
"""

import logging
import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from kombu.transport import virtual
from kombu.utils.json import dumps, loads

logger = logging.getLogger(__name__)


class FolderChannel(virtual.Channel):
    """Kombu's own filesystem transport shows half-written files, and stops at a damaged one."""

    @property
    def _folder(self) -> Path:
        transport: Any = self.connection
        return Path(transport.client.transport_options["folder"])

    def _files(self, queue: str) -> list[Path]:
        return sorted(self._folder.glob(f"*.{queue}.msg"))

    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        path = self._folder / f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg"
        draft = path.with_suffix(".tmp")
        try:
            self._folder.mkdir(exist_ok=True)
            draft.write_text(dumps(message))
            draft.replace(path)
        except OSError as error:
            logger.warning("Cannot write to %s: %s. Check its disk.", self._folder, error.strerror)
            with suppress(OSError):
                draft.unlink()

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for file in self._files(queue):
            try:
                content = file.read_bytes()
                file.unlink()
            except OSError:  # another worker took it
                continue
            try:
                message = loads(content)
                self.Message(message, channel=self).decode()
            except Exception:  # damage can show as any error
                logger.warning("Dropped a damaged message from %s.", self._folder)
            else:
                return message
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._files(queue))

    def _purge(self, queue: str) -> int:
        files = self._files(queue)
        for file in files:
            file.unlink(missing_ok=True)
        return len(files)


class Transport(virtual.Transport):
    Channel = FolderChannel
    driver_type = driver_name = "filesystem"


def celery_settings(folder: Path) -> dict[str, Any]:
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": f"{__name__}:Transport",
        "broker_transport_options": {"folder": str(folder), "polling_interval": 0.1},
    }


def redis_settings(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    if parts.scheme == "rediss":  # Celery would accept any certificate
        options = {"ssl_cert_reqs": "required", **dict(parse_qsl(parts.query))}
        url = parts._replace(query=urlencode(options)).geturl()
    return {
        # `broker_url` would give way to the variable CELERY_BROKER_URL; these two do not.
        "broker_read_url": url,
        "broker_write_url": url,
        "broker_transport_options": {"socket_connect_timeout": 5, "socket_timeout": 15},
    }
