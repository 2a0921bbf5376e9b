"""Opens a sign-in link without putting it in a process's arguments, which all users can read."""

import html
import os
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings


def available() -> bool:
    """Without a desktop, Python would start a text browser inside our terminal."""
    hints = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform != "linux" or any(os.environ.get(name) for name in hints)


@contextmanager
def opened(link: str) -> Iterator[None]:
    """The browser gets a private file that forwards to the link."""
    with tempfile.NamedTemporaryFile(
        "w", prefix="open-", suffix=".html", dir=settings.HOME
    ) as page:
        target = html.escape(link)
        page.write(
            '<!doctype html><meta charset="utf-8"><title>stackviz</title>'
            f'<meta http-equiv="refresh" content="0;url={target}">'
            f'<a href="{target}">Open stackviz</a>'
        )
        page.flush()
        threading.Thread(
            target=webbrowser.open, args=[Path(page.name).as_uri()], daemon=True
        ).start()
        yield
