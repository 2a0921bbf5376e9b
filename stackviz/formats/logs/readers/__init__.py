"""A reader for each kind of tool. Where two read one line alike, the earlier here wins."""

from stackviz.formats.logs.readers import (
    crashes,
    diffs,
    go,
    javascript,
    jvm,
    linters,
    native,
    other_tests,
    packages,
    python,
    pytorch,
    runner,
    rust,
)
from stackviz.formats.logs.reading import Reader

READERS: list[Reader] = [
    *runner.READERS,
    *pytorch.READERS,
    *python.READERS,
    *rust.READERS,
    *go.READERS,
    *javascript.READERS,
    *jvm.READERS,
    *other_tests.READERS,
    *linters.READERS,
    *diffs.READERS,
    *native.READERS,
    *crashes.READERS,
    *packages.READERS,
]
