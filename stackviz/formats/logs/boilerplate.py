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
      | failed\ to\ run\ script\ step.* | command\ failed(?::.*)? | elifecycle\b.*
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
      | sig[a-z]{3,4} | unknown(?:\ error)?
      |
    )\W*+""",
    re.VERBOSE | re.IGNORECASE,
)


def is_boilerplate(line: str | None) -> bool:
    """Whether the line says only that something failed."""
    return bool(_BOILERPLATE.fullmatch((line or "").strip()[:1000]))
