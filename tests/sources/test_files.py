import json
import random
import tracemalloc
from datetime import UTC, datetime

import pytest

from stackviz.errors import UserError
from stackviz.sources import files
from stackviz.sources.files import Problem, json_entries, read_paths

HEADER = "Stack from ghstack (oldest at bottom):\n\n"
DRCI = "🔗 Helpful Links\n\n🧪 See artifacts at hud.pytorch.org/pr/{}\n"
BYLINED = (
    f"[wip] Fuse\n\n[ann]\n\n{HEADER}• -> [wip] Fuse #12\n• Base #11\n\n[bob]\n\nlog:\n[rank0]\nok"
)
SIGNED = (
    f"widgets [wip] Fuse\n\n{HEADER}-> #12\n#11\n\nNov 20 '24 22:11 ann\n\n"
    "log:\n[rank0]\nok\n\nNov 22 '24 01:11 bob[bot]\n"
)


def entry(number=1, **fields):
    return {"number": number, "url": f"https://github.com/a/b/pull/{number}", **fields}


@pytest.fixture
def read(tmp_path):
    def read(content, name="saved.txt", repository="acme/widgets"):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return list(read_paths([tmp_path / name], repository))

    return read


@pytest.mark.parametrize(
    "layout", ["[{},{}]", "{}\n{}\n", "{}{}", "\ufeff\r\n{}\r\n\r\n{}", "[{}][{}]", "[[{}],[{}]]"]
)
def test_every_json_layout(read, layout):
    found = read(layout.format(json.dumps(entry(1), indent=1), json.dumps(entry(2))))
    assert [(item.repository, item.snapshot.number) for item in found] == [("a/b", 1), ("a/b", 2)]


@pytest.mark.parametrize("layout", ["```json\n{}\n```\n", "$ gh pr view 1 --json url\n\n{}"])
def test_what_is_saved_around_json_is_passed_over(read, layout):
    [item] = read(layout.format(json.dumps([entry(1)], indent=1)), "saved.json")
    assert item.snapshot.number == 1


def test_missing_keys_are_unknown_and_empty_ones_are_empty(read):
    [item] = read({"number": 1, "labels": [], "author": None, "novel": 1})
    pull = item.snapshot
    assert (item.repository, pull.labels) == ("acme/widgets", [])
    assert pull.author is pull.comments is pull.checks is pull.state is pull.body is None


def test_ghs_fields(read):
    time = "2026-01-02T03:04:05Z"
    [item] = read(
        entry(
            author={"login": "app/helper"},
            state="open",
            closedAt="0001-01-01T00:00:00Z",
            commits=[{"oid": "old"}, {"oid": "tip", "committedDate": time}],
            headRepositoryOwner={"login": "ann"},
            files=[{"path": "a.py"}],
            changedFiles=101,
            reviewRequests=[{"login": "bob"}, {"name": "A team", "slug": "a/team"}],
            latestReviews=[{"author": {"login": "cy"}, "state": "APPROVED"}],
            comments=[{"body": "hi", "url": "https://github.com/a/b/pull/1#issuecomment-7"}],
            statusCheckRollup=[
                {"name": "test", "workflowName": "pull", "status": "IN_PROGRESS", "conclusion": ""},
                {"context": "EasyCLA", "state": "SUCCESS"},
            ],
        )
    )
    pull = item.snapshot
    assert (pull.author, pull.state, pull.closed_at, pull.files) == ("helper", "OPEN", None, None)
    assert (pull.head_sha, pull.pushed_at) == ("tip", datetime.fromisoformat(time))
    assert (pull.from_fork, pull.reviews[0].author) == (True, "cy")
    assert pull.review_requests == ["bob", "a/team"]
    assert (pull.comments[0].id, pull.checks.sha) == (7, "tip")
    assert (pull.checks.running, pull.checks.passed) == (["pull / test"], ["EasyCLA"])


def test_characters_that_no_database_stores_are_replaced(read):
    [item] = read(entry(title="a\0b \ud800 \udc00 🔥 \\u0000"))
    assert item.snapshot.title == "a\ufffdb \ufffd \ufffd 🔥 \\u0000"


BAD_FILES = {
    "empty": (" \n", "empty"),
    "binary": (b"\x89PNG\xff", "UTF-8"),
    "prose": ("Some notes\n\nabout #5", "neither JSON"),
    "bad syntax": ('{"number": 1}\n{"number": }', "line 2, column 12, where it has '}'"),
    "cut short": ('[{"number": 1},', "cut short"),
    "deep": ('{"a":' * 100_000, "nested"),
    "no object": ('[{"number": 1}, 2]', "not a PR object"),
    "no number": ({"title": "Fuse"}, "neither `number`"),
    "huge number": ({"number": 2**40}, "$.number"),
    "wrong type": (entry(labels="bug"), "$.labels"),
    "bad date": (entry(updatedAt="yesterday"), "$.updatedAt"),
    "bad state": (entry(state="LANDED"), "`state`"),
    "an issue": (entry(url="https://github.com/a/b/issues/1"), "`url`"),
    "deep stack": (entry(body=HEADER + "".join(f"#{n}\n" for n in range(1, 502))), "500 PRs"),
    "webhook": ({"action": "opened", "number": 1, "pull_request": {"number": 1}}, "a webhook"),
    "other webhook": ({"ref": "refs/heads/main", "sender": {"login": "ann"}}, "a webhook"),
    "REST": ({"number": 1, "state": "open", "head": {"ref": "a"}}, "REST API"),
    "long title": (entry(title="x" * 10_001), "$.title"),
    "long title of a page": ("x" * 10_001 + "\n\n[ann]\n\nText", "title is over 10,000"),
    "endless labels": (entry(labels=[{"name": ""}] * 50_001), "$.labels"),
    "unnumbered page": ("Fuse\n\n[ann]\n\nText", "pr-12345.txt"),
}


@pytest.mark.parametrize(("content", "reason"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_gives_its_reason(read, content, reason):
    [problem] = read(content)
    assert isinstance(problem, Problem)
    assert reason in problem.text


def test_a_bad_entry_does_not_hold_up_the_others(read):
    good, problem = read([entry(1, title=5), entry(2), {"number": 3}], repository=None)
    assert good.snapshot.number == 2
    assert "Entry 1" in problem.text and "1 more" in problem.text


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    [problem] = read_paths([tmp_path], None)
    assert "100 MB" in problem.text


@pytest.mark.parametrize(
    ("start", "repeated", "end", "reason"),
    [
        ("", "{}", "", "over 100,000 entries"),
        ('{"number": 1, "title": "', "xx", '"}', "line 1, column 1 is larger than 10 MB"),
        ("Title\n\n[ann]", "\n\n", "", "at most 10 MB"),
    ],
)
def test_a_swollen_file_is_refused_in_little_memory(tmp_path, start, repeated, end, reason):
    size = (tmp_path / "big").write_text(start + repeated * 6_000_000 + end)
    tracemalloc.start()
    try:
        [problem] = read_paths([tmp_path], "a/b")
        assert tracemalloc.get_traced_memory()[1] < 5 * size
    finally:
        tracemalloc.stop()
    assert reason in problem.text


def test_entries_are_found_wherever_the_parsers_window_ends(monkeypatch):
    rng = random.Random(1)
    values = [None, False, -1.5e-7, "🚀\\]", "x" * 30, [[], {}]]
    for _ in range(300):
        entries = [{"a": rng.choices(values, k=3)} for _ in range(8)]
        text = json.dumps(entries, indent=rng.choice([None, 0]))
        monkeypatch.setattr(json_entries, "MAX_ENTRY_LENGTH", rng.randrange(130, 200))
        assert [json.loads(text[each]) for each in json_entries.find_entries(text)] == entries
        with pytest.raises(UserError, match=f"not valid JSON at line {text.count(chr(10)) + 2},"):
            json_entries.find_entries(text + "\n{oops}")


def test_folders_are_read_at_any_depth_without_hidden_files(tmp_path):
    for folder in ("a/b", ".git", "empty"):
        (tmp_path / folder).mkdir(parents=True)
    for number, name in enumerate(["a/b/1.json", "2.json", ".git/3.json", ".4.json"], 1):
        (tmp_path / name).write_text(json.dumps(entry(number)))
    assert {item.snapshot.number for item in read_paths([tmp_path], None)} == {1, 2}
    problems = read_paths([tmp_path / "empty", tmp_path / "absent"], None)
    assert [problem.path.name for problem in problems] == ["empty", "absent"]


@pytest.mark.parametrize("page", [BYLINED, SIGNED], ids=["bylined", "signed"])
@pytest.mark.parametrize("before", ["", "\ufeff\n\n", "Saved pages\n\n"])
@pytest.mark.parametrize("line_end", ["\n", " \r\n"])
def test_saved_pages(read, page, before, line_end):
    [item] = read((before + page).replace("\n", line_end), name="003_b2.txt")
    pull = item.snapshot
    assert (pull.number, pull.title, pull.author, pull.state) == (12, "[wip] Fuse", "ann", None)
    assert pull.body.startswith("Stack from")
    assert [(c.author, c.body) for c in pull.comments] == [("bob", "log:\n[rank0]\nok")]


def test_a_signed_page_has_dates(read):
    pull = read(SIGNED)[0].snapshot
    assert pull.created_at == datetime(2024, 11, 20, 22, 11, tzinfo=UTC)
    assert (pull.comments[0].created_at.day, pull.updated_at) == (22, None)


@pytest.mark.parametrize(
    ("page", "name", "found"),
    [
        (f"{BYLINED}\n\n[pytorch-bot]\n\n{DRCI.format(40)}", "a.txt", ("pytorch/pytorch", 40)),
        (f"Fuse\n\n[pytorch-bot]\n\n{DRCI.format('c/d/40')}", "a.txt", ("c/d", 40)),
        (f"https://github.com/c/d/pull/40\n{BYLINED}", "a.txt", ("c/d", 40)),
    ],
)
def test_a_page_that_links_to_itself_needs_no_repository(read, page, name, found):
    [item] = read(page, name, repository=None)
    assert (item.repository, item.snapshot.number) == found


def test_a_copied_list_or_report_does_not_give_the_number(read):
    copies = [BYLINED.replace("[wip] Fuse", "Other", 1), BYLINED.replace("[ann]", "[pytorchbot]")]
    for page in copies:
        assert isinstance(read(page)[0], Problem)
        assert read(page, "pr-40.txt")[0].snapshot.number == 40
    assert read(f"{BYLINED}\n\n[cy]\n\n{DRCI.format(40)}", "1.txt")[0].snapshot.number == 12
