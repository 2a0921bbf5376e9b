"""The sections of a Dr. CI comment and the jobs in them, as Markdown or as rendered text."""

import html
import re
from collections import deque
from collections.abc import Iterator

from stackviz.formats.text import NUMBER, one_line, plain
from stackviz.snapshot import Record

RUNNING = "unstable_pending"

_CATEGORIES = {
    "NEW FAILURE": "new",
    "NEW FAILURE SUPPRESSED BY AI": "ai_suppressed",
    "UNCLASSIFIED FAILURE": "unclassified",
    "CANCELLED JOB": "cancelled",
    "AWAITING APPROVAL": "awaiting_approval",
    "FAILURE ABOVE": "above",
    "FLAKY": "flaky",
    "BROKEN TRUNK": "broken_trunk",
    "UNSTABLE": "unstable",
    "CRCR": "crcr",
    "GREEN LIGHT": None,  # a review's verdict: free text, no jobs
}
_TITLE = re.compile(r"(?P<title>[A-Z][A-Z0-9 ]{2,60}?)(?: \([\w -]{1,30}\))? ++[-–—] ")
_UNTITLED = re.compile(r"The following jobs? ha(?:s|ve) failed:")
_HOURGLASS = r"(?P<running>(?::hourglass_flowing_sand:|⏳\ufe0f?) *+)?"

# Names are not escaped, so a name ends where the link to its job begins.
_RAW_JOB = re.compile(
    rf"[*-] {_HOURGLASS}\[(?P<name>.+?)\]\((?P<link>https?://[^\s()]*+)\)"
    r"(?: \(\[gh\]\((?P<url>[^\s()]*+)\)\)|$)(?P<rest>.*)"
)
_RENDERED_JOB = re.compile(
    rf"(?:[•*-] ++)?{_HOURGLASS}(?P<name>.+?)(?: \(gh\)(?! \(gh\))(?P<rest>.*)|$)"
)
_AFTER_EXCERPT = re.compile(r"[*-] [\[:⏳]|\s*+(?:<|AI verdict|$)")
_SUFFIX = re.compile(
    r" *+\((?:(?P<link>trunk failure|similar failure|related job)|(?P<issues>[#0-9, ]*+)"
    r"|(?P<note>(?:matched|detected|disabled|suppressed|this job|PyTorch|ciflow/)[^()]*+))\)"
)
_ISSUE = re.compile(rf"#({NUMBER})")
_JOB_ID = re.compile(r"(?:#|/jobs?/)([0-9]{1,18})$")
_VERDICT = re.compile(r'alt="(AI verdict: [^"<>]*+)"')
_HINT = re.compile(r"(?:👉|:point_right:)|[0-9]+ more failing runs? above")


class ReportedJob(Record, kw_only=True):
    name: str
    category: str
    excerpt: str | None = None
    url: str | None = None  # the job on GitHub
    hud_url: str | None = None
    id: int | None = None
    issues: list[int] = []
    note: str | None = None  # Dr. CI's reason for the category, or the AI advisor's verdict


def read_jobs(lines: list[str]) -> list[ReportedJob]:
    """Read the lines under "As of commit". Jobs that still run get the category `RUNNING`."""
    raw = any(_RAW_JOB.match(line) for line in lines)
    return list(_raw_jobs(deque(lines)) if raw else _rendered_jobs(lines))


def _section(text: str) -> tuple[bool, str | None]:
    """Whether the text is a section's heading, and that section's category."""
    if _UNTITLED.match(text):
        return True, "new"
    if heading := _TITLE.match(text):
        title = heading["title"].replace("FAILURES", "FAILURE").replace("JOBS", "JOB")
        if title in _CATEGORIES or text.endswith(":"):
            return True, _CATEGORIES.get(title, "unknown")
    return False, None


def _raw_jobs(lines: deque[str]) -> Iterator[ReportedJob]:
    category: str | None = "unknown"
    while lines:
        line = lines.popleft()
        if category and (match := _RAW_JOB.match(line)):
            job = _linked_job(match, category)
            job.excerpt = _take_excerpt(lines)
            _add_note(job, _take_verdict(lines))
            # Prose in a section that we do not know can hold links too.
            if category != "unknown" or job.id or match["url"]:
                yield job
        elif line.startswith("<details") or _UNTITLED.match(line):
            known, category = _section(plain(line).strip())
            category = category if known else "unknown"


def _linked_job(match: re.Match[str], category: str) -> ReportedJob:
    link = match["link"]
    job, rest = _job(match, category, plain(match["rest"]))
    _add_note(job, rest.removeprefix("(").removesuffix(")"))
    job.url = match["url"] or link
    job.hud_url = link if match["url"] else None
    if not job.url.startswith(("https://", "http://")):
        job.url = None
    if job_id := _JOB_ID.search(link):
        job.id = int(job_id[1])
    return job


def _take_excerpt(lines: deque[str]) -> str | None:
    """An excerpt is unescaped, and can span lines that look like anything else in the comment."""
    if not (lines and lines[0].lstrip().startswith("`")):
        return None
    parts = [lines.popleft().lstrip()[1:]]
    while lines and not (parts[-1].endswith("`") and _AFTER_EXCERPT.match(lines[0])):
        parts.append(lines.popleft())
    return "\n".join(parts).removesuffix("`") or None


def _take_verdict(lines: deque[str]) -> str | None:
    if not (lines and lines[0].startswith(" ") and "AI verdict" in lines[0]):
        return None
    line = lines.popleft()
    verdict = _VERDICT.search(line)
    if "<blockquote>" in line:
        while lines and "</blockquote>" not in line:
            line = lines.popleft()
    return html.unescape(verdict[1]) if verdict else None


def _rendered_jobs(lines: list[str]) -> Iterator[ReportedJob]:
    # Reports from before the "(gh)" link have no excerpts: there, every line is a job.
    linked = any(" (gh)" in line for line in lines)
    category: str | None = None
    job: ReportedJob | None = None  # the job that the next line may explain
    job_indent = 0
    for line in filter(None, lines):
        text = line.lstrip()
        indent = len(line) - len(text)
        under_job = job is not None and indent > job_indent
        is_heading, heading_category = _section(text)
        if is_heading and not under_job:
            category, job = heading_category, None
        elif not category or _HINT.match(text):
            continue
        elif text.startswith("AI verdict"):
            if job and text.partition(":")[2]:
                _add_note(job, text)
            job = None
        elif not under_job and (" (gh)" in text or not linked):
            match = _RENDERED_JOB.match(text)
            assert match  # any line fits
            job, rest = _job(match, category, match["rest"] or "")
            job.excerpt, job_indent = _unquoted(rest), indent
            yield job
        elif job and job.excerpt is None:
            job.excerpt = _unquoted(text)


def _unquoted(excerpt: str) -> str | None:
    return (excerpt[1:-1] if excerpt[:1] == excerpt[-1:] == "`" else excerpt) or None


def _job(match: re.Match[str], category: str, suffixes: str) -> tuple[ReportedJob, str]:
    """A job with what its suffixes say, and the text that follows them."""
    notes, position = [], 0
    job = ReportedJob(name=match["name"], category=RUNNING if match["running"] else category)
    while suffix := _SUFFIX.match(suffixes, position):
        position = suffix.end()
        job.issues += map(int, _ISSUE.findall(suffix[0]))
        notes.append(suffix["note"] or suffix["link"])
    _add_note(job, "; ".join(filter(None, notes)))
    return job, suffixes[position:].strip()


def _add_note(job: ReportedJob, note: str | None) -> None:
    if note:
        job.note = one_line(f"{job.note}; {note}" if job.note else note)
