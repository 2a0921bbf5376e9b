"""One line that says what a command is waiting for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management.base import OutputWrapper

from stackviz.formats.text import printable


@contextmanager
def progress_line(out: OutputWrapper) -> Iterator[Callable[[str], None]]:
    """A terminal's line is redrawn and then erased. A log gets a new line at each change."""
    if not out.isatty():
        last = None

        def write_changes(text: str) -> None:
            nonlocal last
            if text != last:
                out.write(printable(text), style_func=str)
            last = text

        yield write_changes
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as progress:
        task = progress.add_task("Reading the stack", total=None)
        yield lambda text: progress.update(task, description=printable(text))
