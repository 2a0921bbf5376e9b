import pytest
from django.utils import timezone

from stackviz.sources.demo import NAME, observe
from stackviz.sources.demo.builder import World
from stackviz.stacks import repositories, store, trunk


class StoredWorld(World):
    """Tell a story with the demo's builder, then `save` it."""

    root = f"/{NAME}/"

    def save(self):
        stored = repositories.ensure(NAME, private=False, default_branch="main")
        for pushed in sorted({push.at for pull in self.pulls.values() for push in pull.pushes}):
            self._poll(stored, pushed + (self.now - self.ago(0.5)))
        self._poll(stored, self.now)
        trunk.save_commits(stored, self.commits, quiet=True)

    def _poll(self, stored, at):
        seen = [pull for pull in self.pulls.values() if observe.last_change(pull, at)]
        store.save_pulls(stored, [observe.snapshot(p, at, []) for p in seen], quiet=True, now=at)


@pytest.fixture
def world(db, time_machine):
    time_machine.move_to("2026-06-10 12:00 +00:00", tick=False)  # a Wednesday
    return StoredWorld(timezone.now())
