from itertools import pairwise

from stackviz.sources.demo import failures, jobs
from stackviz.stacks.models import Stack
from stackviz.web.reports.timeline import timeline
from tests.factories import comment, pull
from tests.web.board.pages import ROOT, save, stack_id
from tests.web.html import parse
from tests.web.reports.reading import words


def drawn():
    stack = Stack.objects.get()
    return timeline(stack.answer, {each.number: each.answer for each in stack.pulls.all()})


def test_a_lane_tells_pushes_approval_merges_land_revert_and_reland(world):
    chain = (
        world.stack("mira", 200, "Scan").submit(200, failures.WARP).submit(180).review(170, "yuki")
    )
    chain.merge(160).merge_fails(158, jobs.MACOS).land(130)
    chain.revert(100, "lena", "nosignal", "Broke it").submit(50).land(10)
    world.save()

    (lane,) = drawn()["lanes"]
    assert [mark.words.partition(":")[0] for mark in lane.marks] == [
        "Pushed, CI failing",
        "Pushed, CI passing",
        "Approved by yuki",
        "Merge started by mira",
        "Merge failed for mira",
        "Merge started by mira",
        "Landed by mira",
        "Reverted by lena (nosignal)",
        "Pushed, CI passing",
        "Merge started by mira",
        "Relanded by mira",
    ]
    phases = [phase for phase, _, _ in lane.spans]
    assert phases[5:] == ["landing", "landed", "reverted", "open", "landing", "landed"]


def test_only_the_lowest_failing_push_is_red_and_a_submit_lines_up(world):
    world.stack("mira", 9, "A", "B", "C").submit(9, [], failures.CONV).submit(3)
    world.save()

    first = [lane.marks[0] for lane in drawn()["lanes"]]
    assert [mark.tone for mark in first] == ["inherited", "blocked", "passing"]
    assert len({mark.x for mark in first}) == 1


def test_close_events_do_not_collide_and_every_day_has_its_label(world):
    chain = world.stack("mira", 37, "A").submit(37).review(35, "yuki").merge(34.99)
    chain.merge_fails(34.95, jobs.MACOS).submit(12.5).submit(11.5)
    world.save()

    found = drawn()
    xs = [float(mark.x[:-1]) * found["width"] / 100 for mark in found["lanes"][0].marks]
    assert all(right - left > 20 for left, right in pairwise(xs))
    assert [label for label, _ in found["dates"]] == ["Jun 8", "Jun 9", "Jun 10"]


def test_undated_events_keep_their_order_and_get_no_date(client, repository):
    said = [
        comment("sam", '@pytorchbot revert -m "<b>Broke</b> it" -c weird'),
        comment("pytorchmergebot", "@ann your PR has been successfully reverted."),
    ]
    save(repository, [pull(1, comments=said, reviews=[], checks=None)])

    page = client.get(f"{ROOT}stack/{stack_id(1)}/timeline")
    assert "Undated" in page.text
    assert (
        "Reverted by sam (weird): <b>Broke</b> it · #1 undated Landed (inferred) · #1 undated"
        in words(parse(page))
    )


def test_events_minutes_apart_are_all_listed_in_their_order(world):
    chain = world.stack("mira", 9.99, "A", "B").submit(9.99)
    low, high = chain.part(0, 1), chain.part(1)
    low.review(4.99, "yuki", "CHANGES_REQUESTED").review(4.98, "yuki")
    low.review(4.97, "yuki", "CHANGES_REQUESTED")
    high.review(4.96, "lena")
    low.review(4.95, "yuki")
    high.say(4.94, "mira", "@pytorchbot merge")
    world.save()
    a, b = (pull.number for pull in chain.pulls)

    found = drawn()
    assert [(mark.words, numbers) for mark, numbers in reversed(found["moments"])] == [
        ("Pushed, CI passing", [a, b]),
        ("Changes requested by yuki", [a]),
        ("Approved by yuki", [a]),
        ("Changes requested by yuki", [a]),
        ("Approved by lena", [b]),
        ("Approved by yuki", [a]),
        ("Merge requested by mira", [b]),
    ]
    marks = sorted((m for lane in found["lanes"] for m in lane.marks), key=lambda mark: mark.at)
    assert all(float(one.x[:-1]) <= float(next_.x[:-1]) for one, next_ in pairwise(marks))


def test_one_merge_of_several_prs_is_told_once_and_two_reverts_twice(world):
    chain = world.stack("mira", 9, "A", "B").submit(9).review(8, "yuki").land(5)
    chain.part(1).revert(2, "sam", "weird", "Odd")
    chain.part(0, 1).revert(1.92, "lena", "weird", "Odd")
    world.save()

    told = [(mark.words, len(numbers)) for mark, numbers in drawn()["moments"]]
    assert told[:3] == [
        ("Reverted by lena (weird): Odd", 1),
        ("Reverted by sam (weird): Odd", 1),
        ("Landed by mira", 2),
    ]
