"""For tools that no reader knows. Whatever is found here is generic, unless it names an outage."""

import re
from collections.abc import Container
from itertools import takewhile

from stackviz.formats.logs.boilerplate import is_boilerplate
from stackviz.formats.logs.readers import diffs
from stackviz.formats.logs.reading import Finding, Output, Rank
from stackviz.formats.logs.steps import ERROR

_REACH = 400  # what ended a step is near its end

# Progress, passing tests, the shell's trace, clean-up, and advice that comes with every failure.
NOISE = re.compile(
    r"""\W*$ | \#\#\[(?!error|warning) | \[command\] | \++\ | (?:real|user|sys)\t
      | \[\ *[0-9]+(?:/[0-9]+|%)\]\s | \#[0-9]+\ (?:sha256|DONE|CACHED|CANCELED|extracting|\.\.\.)
      | (?:PASS|ok|✓|✔|√|---\ PASS|===\ RUN)[\s:] | test\ \S+\ \.\.\.\ ok
      | \S++\ (?:PASSED|SKIPPED|XFAIL)\b | \[gw[0-9]+\]\ (?:\[[\ 0-9]+%\]\ )?(?:PASSED|SKIPPED)
      | \S++\ [.sxX]++\ ++\[\ *[0-9]+%\] | [0-9.]+s\ (?:call|setup|teardown)\s
      | (?:Compiling|Downloading|Downloaded|Collecting|Uploading|Requirement\ already)\b
      | Cache\ (?:hits|misses|timeouts|read|write|errors) | Compile\ requests
      | Compilation\ failures | Non-cacheable | Failed\ distributed\ comp
      | =+\ (?:sccache|If\ your\ build\ fails)
      | Failed\ to\ (?:parse\ and\ )?upload | Tip:\ You\ can\ keep | If\ running\ on\ CI
      | ERROR:\ pip's\ dependency\ resolver | The\ following\ tests\ failed\ and\ then\ succ
      | info\ Visit | Node\ [0-9]+\ is\ being\ deprecated
      | npm\ (?:error|ERR!)(?:$|\ A\ complete\ log|\ .*_logs.|\ This\ is\ (?:an\ error|probably))
      | (?:npm\ \S+\ )?gyp\ (?:info|verb|http|ERR!\ (?:stack\ +at|System|command|cwd|node|not))
      | \[ERROR\](?:$|\ (?:->\ )?\[Help|\ To\ see\ the|\ Re-run\ Maven|\ For\ more|\ After\ corr)
      | >\ (?:Run\ with\ --|Get\ more\ help) | >\ Task\ \S++(?:$|\ (?!FAILED))
      | \[INFO\]\ (?:-{9}|Download) | (?:Container|Network|Volume)\ \S++\ ++(?:Stopp|Remov|Creat)
      | \[\ +OK\ \] | \S++\ ++(?:\(cached\)\ )?PASSED\ in | \?\s++\S++\s++\[no\ test\ files
      | \S+:[0-9]+:\ \w*Warning:\s | \(node:[0-9]+\) | Cleaning\ up\ orphan | Post\ job\ cleanup""",
    re.VERBOSE,
)
_ANNOUNCED = re.compile(
    r"\W{0,3}(?:\S+:? (?=ERR|FATA)|\S+: )?(?:err(?:or)?|fatal|fail(?:ed|ure)?)\b(?![:=] ?0\b)"
    r"|[✖✗✘×❌⨯]|.{0,60}\blevel\W{1,3}(?:error|fatal)\b",
    re.IGNORECASE,
)
# What the shell or an action ran, but for the commands that only report or tidy up.
_COMMAND = re.compile(
    r"\[command\]|\++ (?!(?:echo|printf|exit|return|set|local|export|trap|rm|cleanup|true|popd)\b"
    r"|sccache|\w+=\S*$)\S"
)
_FRAME = re.compile(r"at \S|File \"|raise |from \S+:[0-9]+:in |frame #")
_ALARMING = re.compile(
    r"(?<![\w/.-])(?<!\b0 )(?<!no )(?:errors?|fail(?:s|ed|ing|ures?)?|fatal|panic|exception|denied"
    r"|not found|no such|cannot|can't|could ?n[o']t|unable to|invalid|missing|timed out|refused"
    r"|mismatch|unexpected|forbidden|unauthorized|out of (?:date|sync)|not up.to.date"
    r"|please run|must|vulnerabilit\w+|illegal|violations?|outdated|uncommitted|differs?|broken"
    r"|(?:does|did|do|is|are|was) ?n[o']t (?:match|exist|meet|formatted|allowed|set)|exceeds|stale)"
    r"(?![\w/-])(?![:=] ?0\b)|(?-i:[a-z](?:Error|Exception): )",
    re.IGNORECASE,
)
_WARNING = re.compile(r"\W*(?:npm )?warn|\S+ \w*Warning: ", re.IGNORECASE)


def last_lines(output: Output) -> list[int]:
    """What the step said last, from the end backwards."""
    step = output.step
    end = step.errors[-1] - step.start if step.errors else len(output) - 1
    return [i for i in range(end, max(end - _REACH, -1), -1) if not NOISE.match(output[i])]


def is_alarming(line: str) -> bool:
    return bool(_ANNOUNCED.match(line) or _ALARMING.search(line)) and not _WARNING.match(line)


def alarms(output: Output) -> list[int]:
    """The alarming lines of the step's end, latest first, and after them the step's first ones."""
    late = [index for index in last_lines(output) if is_alarming(output[index])]
    clues = ("error", "Error", "ERROR", "FAIL", " failed")
    anywhere = sorted({index for clue in clues for index, _ in output.find(clue, "")[:_REACH]})
    early = (i for i in anywhere if not NOISE.match(output[i]) and is_alarming(output[i]))
    return list(dict.fromkeys([*late, *early]))


def is_announced(output: Output, index: int) -> bool:
    """Whether the line calls itself an error."""
    return output.lines[index].startswith(ERROR) or bool(_ANNOUNCED.match(output[index]))


def commands_before(output: Output, index: int) -> list[int]:
    """The commands that the step showed itself running, the latest first."""
    lines = range(index - 1, max(index - _REACH, -1), -1)
    quoted = diffs.quoted_lines(output)  # an added line looks like the shell's trace
    return [at for at in lines if _COMMAND.match(output.lines[at]) and at not in quoted]


def guess(output: Output, ruled_out: Container[int]) -> Finding | None:
    """The line likeliest to say why the step failed."""
    last = last_lines(output)
    said = [
        index
        for index in last
        if not (index in ruled_out or is_boilerplate(output[index]) or _FRAME.match(output[index]))
    ]
    near = said[:40]
    marked = [index for index in said if output.lines[index].startswith(ERROR)]
    announced = [index for index in near if _ANNOUNCED.match(output[index])]
    alarming = [index for index in near if is_alarming(output[index])]
    candidates = marked[::-1] or announced or alarming
    # Of adjoining complaints, the first is the cause of the others.
    if candidates and not marked:
        above = (index for index in range(candidates[0], -1, -1)[:40] if output[index])
        run = takewhile(lambda index: is_alarming(output[index]), above)
        candidates = [index for index in run if index in near][::-1] or candidates
    if output.step.errors:
        # What was printed before the last command began is not about that command.
        since = max(commands_before(output, last[0] if last else 0), default=-1)
        candidates += [index for index in said[:1] if index > since] or last[:1]
    else:
        candidates += [i for i in last if is_alarming(output[i]) or is_boilerplate(output[i])]
    if not candidates:
        return None
    index, headline = candidates[0], output[candidates[0]]
    if headline.endswith(":") and (rest := [each for each in said if each > index]):
        headline = f"{headline} {output[rest[-1]]}"
    return Finding(index, headline, Rank.HINT, output.block(index - 10, index + 10), generic=True)
