"""The pane: a failure's evidence, the review, and its limits."""

import pytest

from stackviz.snapshot import Checks, FailedCheck, LoggedError, ReviewThread
from stackviz.stacks import repositories
from stackviz.sync.models import DueStep
from stackviz.sync.requests import LOG_LINES
from stackviz.web import markdown
from tests.accounts.people import sign_in
from tests.factories import checks, comment, pull, review, sha
from tests.web.board.pages import BROKEN, ROOT, save
from tests.web.html import attributes, parse, text, texts

LOG_URL = "https://github.com/acme/widgets/actions/runs/1/job/2"


def failing(errors):
    failed = [
        FailedCheck(name=f"pull / job {index}", url=LOG_URL, errors=[error])
        for index, error in enumerate(errors)
    ]
    return Checks(sha=sha(1), failed=failed, failed_count=len(failed), passed=[], running=[])


def logged(headline, lines, telling=None, **fields):
    return LoggedError(headline=headline, identity=headline, lines=lines, telling=telling, **fields)


def test_the_lines_around_the_telling_one_show_and_the_rest_is_folded(client, repository):
    lines = [f"<line> {index}" for index in range(40)]
    command = f"SLOW=1 python -m pytest {'long/' * 40}test_a.py"
    error = logged("AssertionError: 1 != 2", lines, telling=30, reproduce=command)
    save(repository, [pull(1, checks=failing([error]))])

    page = client.get(f"{ROOT}pull/1")

    assert texts(page, ".log > :is(samp, mark)") == lines
    assert texts(page, ".log > :is(samp, mark):not(.folded)") == lines[23:34]
    assert texts(page, ".log mark") == ["<line> 30"]
    assert attributes(page, ".full-log", "href") == [LOG_URL]
    assert command in texts(page, ".cause .command code")
    assert texts(page, ".evidence li")


def test_its_counts_agree_with_what_it_lists(client, repository):
    errors = [logged(f"KeyError: '{name}'", [name]) for name in ("a", "a", "bb")]
    save(repository, [pull(1, checks=failing(errors))])

    page = client.get(f"{ROOT}pull/1")

    assert "2 causes in 3 jobs" in texts(page, "#ci .part-head")[0]
    assert len(texts(page, ".cause")) == 2


@pytest.mark.parametrize("causes", [1, 5000])
def test_a_page_with_5000_failing_jobs_stays_small(client, repository, causes):
    def error(index):
        name = "".join(chr(97 + int(digit)) for digit in str(index % causes))
        return logged(f"KeyError: '{name}'", ['"<&>' * 70] * 60 if index < 20 else [])

    save(repository, [pull(1, checks=failing(map(error, range(5000))))])

    page = client.get(f"{ROOT}pull/1")

    assert "in 5000 jobs" in text(page)
    assert len(page.content) < 300_000


def test_only_someone_signed_in_has_missing_log_lines_fetched(client, repository):
    save(repository, [pull(1, checks=checks(BROKEN))])
    repositories.update(repository, followed=True)
    asked = DueStep.objects.filter(step=LOG_LINES).values_list("number", flat=True)

    client.get(f"{ROOT}pull/1")
    assert list(asked.all()) == []
    sign_in(client).get(f"{ROOT}pull/1")
    assert list(asked.all()) == [1]


def test_the_review_has_the_description_people_threads_and_comments(client, repository):
    said = [comment("cy", "Why `this`?", 1), comment("ann", "For *speed*.", 2)]
    threads = [
        ReviewThread(path="a.py", line=3, comments=said),
        ReviewThread(path="done.py", resolved=True, comments=said),
    ]
    fields = {"files": ["a.py"], "additions": 5, "deletions": 1, "threads": threads}
    fields |= {"comments": [comment("cy", "Nearly **there**", 3)], "review_requests": ["dee"]}
    save(
        repository,
        [pull(1, body="Makes it **fast**.", reviews=[review("cy", "COMMENTED")], **fields)],
    )

    page = client.get(f"{ROOT}pull/1")

    assert "+5 −1 1 open thread" in texts(page, "#review .part-head")[0]
    assert sorted(texts(page, ".reviewer b")) == ["cy", "dee"]
    assert texts(page, ".thread > code") == ["a.py:3"]
    assert texts(page, ".thread .markdown") == ["Why this?", "For speed."]
    assert texts(page, ".markdown strong") == ["fast", "there"]
    assert texts(page, ".files li") == ["a.py"]


@pytest.mark.parametrize(
    "written",
    [
        "<script>alert(1)</script> <style>p {}</style> <iframe src=https://example.com></iframe>",
        '<img src="https://example.com/a.png" onerror="alert(1)"> <video src=https://example.com>',
        '<p id="page" class="toast" style="color: red" hx-get="/-/logout" data-copy="rm">a</p>',
        "[a](javascript:alert(1)) [b](/-/logout) <a href=//example.com>c</a> [d](data:text/html,x)",
        "<form action=/-/demo><button>a</button></form> </div></article>",
    ],
)
def test_markdown_runs_nothing_and_loads_nothing(written):
    class Rendered:
        text = markdown.render(written)

    elements = parse(Rendered).find_all()

    assert {element.name for element in elements} <= {"p", "a"}
    assert {name for element in elements for name in element.attrs} <= {"rel"}
    assert "</div>" not in Rendered.text


def test_an_image_becomes_a_link():
    html = markdown.render("![the trace](https://example.com/a.png)")

    assert html.startswith('<p><a href="https://example.com/a.png"')
    assert ">the trace</a>" in html
