"""More of GitHub, a module for each subject. A module may define any of these.

SCHEMA                       GraphQL text: new types, and `extend type`, `union` or `enum`
FIELDS                       {"Type.field": resolve(graph, source, **arguments)}
ROUTES                       {("GET", pattern): handler(github, request, *groups)}, behind the token
prepare(repo)                gives a new FakeRepository its state
store_snapshot(repo, pull)   turns a PullSnapshot's fields back into that state
"""

import importlib
import pkgutil
from functools import cache


@cache
def each(name):
    """What the modules define under this name."""
    names = [f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__)]
    modules = map(importlib.import_module, names)
    return [getattr(module, name) for module in modules if hasattr(module, name)]
