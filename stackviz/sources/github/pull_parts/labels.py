"""A PR's labels."""

from stackviz.sources.github.parts import PagedList, PullPart

_LIST = PagedList("labels", "name")

LABELS = PullPart(
    name="Labels",
    gives="labels",
    needs="Pull requests",
    lists=(_LIST,),
    read=lambda pull: {"labels": _LIST.read(pull, lambda label: label["name"])},
    decides_landing=True,
)
