"""What the invented team is working on. Times are hours before now.

A PR's number follows from when it was opened, and the manual names some of them.
"""

from stackviz.sources.demo.builder import World
from stackviz.sources.demo.stories import past, team, viewer


def tell(world: World) -> None:
    for chapter in (*viewer.CHAPTERS, *team.CHAPTERS, *past.CHAPTERS):
        chapter(world)
