import json
import random
import re

import pytest

from stackviz.formats.stack_list import MAX_STACK, StackTooDeep, parse_stack_lists

LINK = "[ghstack](https://github.com/ezyang/ghstack)"
HEADER = f"Stack from {LINK} (oldest at bottom):\n"
RENDERED = "Stack from ghstack (oldest at bottom):\n\n"
SAPLING = (
    "Stack created with [Sapling](https://sapling-scm.com). "
    "Best reviewed with [ReviewStack](https://reviewstack.dev/a/b/pull/2).\n"
)
FOOTER = "Text\n\n---\n[//]: # (BEGIN SAPLING FOOTER)\n"

FORMS = {
    "arrow": HEADER + "* #3\n* __->__ #2\n* #1\n",
    "bold": f"Stack from {LINK}:\n* #3\n* **#2**\n* #1",
    "titles": f"Stack from {LINK}:\n* #3 Undo #9\n* **#2 Two**\n* #1 One\n",
    "bottom first": "Stack:\n* #1 One\n* **#2 Two**\n* #3 Three\n",
    "bare header with an arrow": "Stack:\n* #3\n* __->__ #2\n* #1\n",
    "circles": (
        "Stack:\n&nbsp;&nbsp;:white_circle:&nbsp; #1 One&nbsp;[:yellow_heart:](https://x/D1)\n"
        "&nbsp;&nbsp;:black_circle:&nbsp; **#2 Two**&nbsp;[:yellow_heart:](https://x/D2)\n"
        "&nbsp;&nbsp;:white_circle:&nbsp; #3 Three\n"
    ),
    "enterprise": "Stack from [ghstack](https://git.example/ezyang/ghstack):\n* #3\n* **#2**\n* #1",
    "wrapped": f"Stack from {LINK} (oldest at\r\nbottom):\r\n* #3\r\n* __->__ #2\n* #1\r\n",
    "text around": "Intro #7\n\n" + HEADER + "* #3\n* __->__ #2\n* #1\n\n* #8 is related\n",
    "bullet right under": HEADER + "* #3\n* __->__ #2\n* #1\n* Fixes #8\n",
    "row left behind": HEADER + "* #3\n* __->__ #2\n* #1\n* __->__ #2",
    "to be filled": HEADER + "* #3\n* (to be filled)\n* __->__ #2\n* #1\n",
    "sapling": SAPLING + "* #3\n* __->__ #2 (2 commits)\n* #1\n",
    "sapling footer": FOOTER + SAPLING + "* #3\n* __->__ #2\n* #1\n",
    "sapling footer alone": FOOTER + "* #3\n* __->__ #2\n* #1\n",
    "rendered": RENDERED + "• #9 again #3\n• -> Two (#8) #2\n• One #1\n\nFixes #7",
    "rendered without bullets": RENDERED + "Three #3\n-> Two #2\nOne #1\n",
    "rendered numbers": RENDERED + "#3\n-> #2\n#1\nFixes #7\n",
    "rendered titles of 2020": "Stack from ghstack:\n\n• C #3 C\n• -> B (#9) #2 B (#9)\n• #1 A\n",
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_every_form_reads_bottom_first(text):
    [found] = parse_stack_lists(text)
    assert (found.rows, found.marked) == ([1, 2, 3], 2)


def test_titles_come_from_either_side_of_the_number():
    assert parse_stack_lists(FORMS["titles"])[0].titles == {3: "Undo #9", 2: "Two", 1: "One"}
    assert parse_stack_lists(FORMS["circles"])[0].titles == {1: "One", 2: "Two", 3: "Three"}
    assert parse_stack_lists(FORMS["rendered"])[0].titles[3] == "#9 again"
    assert parse_stack_lists(FORMS["sapling"])[0].titles == {}


def test_the_header_gives_the_tool_and_its_version():
    [found] = parse_stack_lists(HEADER.replace("ghstack)", "ghstack/tree/0.18.0)") + "* #1")
    assert (found.tool, found.version, found.marked) == ("ghstack", [0, 18, 0], None)
    assert parse_stack_lists(FORMS["sapling footer alone"])[0].tool == "sapling"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "* (to be filled)\n",
        "* #3\n* __->__ #2\n",
        f"> {HEADER}> * __->__ #2\n",
        "Stack:\n#1 0x7f in main\n#2 0x80 in start\n",
        HEADER + "* #12345678901234567890\n",
    ],
)
def test_text_that_is_no_list(text):
    assert parse_stack_lists(text) == []


def test_each_list_of_a_body_is_read():
    lists = parse_stack_lists(f"{HEADER}* __->__ #5\n\n{FORMS['arrow']}")
    assert [found.rows for found in lists] == [[5], [1, 2, 3]]


def test_a_list_past_the_limit_is_refused():
    rows = "".join(f"* #{number}\n" for number in range(1, MAX_STACK + 1))
    assert len(parse_stack_lists(HEADER + rows)[0].rows) == MAX_STACK
    with pytest.raises(StackTooDeep):
        parse_stack_lists(f"{HEADER}{rows}* #9999")


@pytest.mark.parametrize("seed", range(10))
def test_random_lists_survive_wrapping_and_line_ends(seed):
    rng = random.Random(seed)
    rows = rng.sample(range(1, 200_000), rng.randint(1, 60))
    own = rng.choice(rows)
    header = re.sub(" ", lambda _: rng.choice([" ", " ", "\n", "\r\n"]), HEADER)
    lines = [f"* {'__->__ ' * (n == own)}#{n}" + rng.choice(["\n", "\r\n"]) for n in rows[::-1]]
    [found] = parse_stack_lists(header + "".join(lines) + "\nSee #5")
    assert (found.rows, found.marked) == (rows, own)


def test_squashed_bodies_of_the_corpus(corpus):
    depths = []
    for line in (corpus / "squashed.jsonl").read_text().splitlines():
        pull = json.loads(line)
        block = re.search(r"bottom\):\s+((?:\* .*\n?)+)", pull["body"])[1]
        found = parse_stack_lists(pull["body"])[0]
        assert found.rows[::-1] == list(dict.fromkeys(map(int, re.findall(r"#(\d+)", block))))
        assert found.marked == pull["number"]
        depths.append(len(found.rows))
    assert max(depths) == 41
