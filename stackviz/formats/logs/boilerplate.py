"""Lines that unrelated failures print alike."""

import re

_BOILERPLATE = re.compile(
    r"""\W*+
    (?:(?:error\]|error:?|fatal:|npm\ err(?:or|!)|(?:\w++\.)*+\w*(?:error|exception):)\W*+){0,2}
    (?:
        (?:the\ )?(?:process|command|script|job|step|child_process|final\ attempt|elifecycle)\b
            .{0,400}?(?:exit|error)\ (?:code|status):?\ -?\w+
      | .{0,60}?\b(?:exit(?:ed|ing)?|terminated)(?:\ with)?(?:\ error|\ non-zero)?(?:\ exit)?
            (?:\ (?:code|status):?)?\ \(?-?[0-9]+
      | .{0,200}?\bfailed\ with\ code:?\ [0-9]+
      | osdc\]\ step\ script\ exited.* | executing\ the\ custom\ container\ implementation.*
      | failed\ to\ run\ script\ step.* | command\ failed(?:(?::|\ with\ exit).*)?
      | elifecycle\b.*
      | command\ .{0,900}\ (?:returned\ non-zero|died\ with|failed\ with\ exit).*
      | (?:the\ |a\ )?(?:operation|job|run|workflow|task)\ was\ cancell?ed.*
      | the\ (?:action|job|operation)\b.{0,200}?(?:timed\ out|exceeded\ the\ maximum).*
      | canceling\ since\ a\ higher\ priority.*
      | the\ strategy\ configuration\ was\ cancell?ed.*
      | (?:g?make|ninja)(?:\[[0-9]+\])?:\ (?:\*\*\*.*error\ [0-9]+|build\ stopped.*)
      | \S++(?:\ [0-9]+/[0-9]+)?\ failed!(?:\ received\ signal.*)?
      | traceback\ \(most\ recent\ call\ last\) | subprocess-exited-with-error
      | (?:[0-9]+\ |some\ |one\ or\ more\ )?
            (?:(?:cmake|build|tests?|run|checks?|jobs?|command)\ ){0,2}
            (?:errors?|fail(?:ed|ures?)?)(?:\ \((?:errors|failures)=.*)?
      | keyboardinterrupt | (?:\w++\.)*+\w*(?:error|exception) | systemexit:?\ ?[0-9]*
      | false\ is\ not\ true | true\ is\ not\ false | assert\ false
      | (?:tensor-likes|scalars)\ are\ not\ (?:close|equal)
      | killed | terminated | aborted(?:\ \(core\ dumped)? | timed?\ ?out | cancell?ed
      | (?:fatal\ python\ error:\ )?(?:segmentation\ fault|aborted)(?:\ \(core\ dumped)?
      | failure:\ build\ (?:failed\ with\ an\ exception|completed\ with\ [0-9]+\ failures?)
      | (?:failed:\ )?build\ did\ not\ complete\ successfully
      | (?:info\]\ )?build\ fail(?:ure|ed\ in\ .*)
      | test\ run\ failed | code\ [0-9]+ | command\ (?:sh|bash|cmd)\ .* | lifecycle\ script\ .*
      | a\ failure\ occurred\ while\ executing\ \S+
      | aborting\ due\ to\ .* | docker\ \w+\ failed\ with\ exit\ code.*
      | sig[a-z]{3,4} | unknown(?:\ error)?
      |
    )\W*+""",
    re.VERBOSE | re.IGNORECASE,
)


# These stand anywhere in a line that reports the failure of another program.
_WRAPPER = re.compile(
    r"ld returned [0-9]+ exit status|command failed with exit code|exited with (?:error )?code"
    r"|ChildFailedError|Error compiling objects for extension|Error building extension '\w+'$"
    r"|\(message\): (?:Error generating|Command failed|\w+ step for \S+ failed)|Tests failed: "
    r"|process didn't exit successfully|failed: \(Exit [0-9]+\)|Command execution failed"
    r"|[Pp]rocess(?:es)? [0-9 ]+terminated|error LNK1120|The build backend returned an error"
    r"|failed to run custom build command|ERROR: Failed to build installable"
    r"|linking with `\S+` failed|error: command '\S+' failed"
    r"|There (?:are test failures|were failing tests)"
)
# Real errors, but the same words come from any number of unrelated faults.
_COMMON = re.compile(
    r"nil pointer dereference|index out of range(?: \[.*)?$|NullPointerException$"
    r"|CUDA error: (?:device-side assert|an illegal|unspecified launch|misaligned)"
    r"|terminate called (?!.*what\(\))|signal terminated program|Watchdog caught collective"
    r"|maximum recursion depth|Maximum call stack size|all goroutines are asleep"
    r"|concurrent map |OutOfMemoryError: (?:Java heap|Metaspace)|std::bad_alloc|LNK1102"
    r"|C\+\+ compile error$|TypeError: fetch failed$|byte\(s\) leaked in|Assertion `(?:false|0)'"
    r"|HttpError: Not Found$|failed to execute compile"
)


def is_boilerplate(line: str | None) -> bool:
    """Whether the line says only that something failed."""
    return bool(_BOILERPLATE.fullmatch((line or "").strip()[:1000]))


def is_wrapper(line: str) -> bool:
    """Whether the line says which program failed, but not why."""
    return bool(_WRAPPER.search(line))


def is_common(line: str) -> bool:
    """Whether two jobs may well print this error for different reasons."""
    return bool(_COMMON.search(line))
