"""Checks a situation's `expect` against the public JSON of its PRs and their stacks."""

from stackviz.stacks import public, repositories


def check_expectations(situation):
    repository = repositories.find(situation["repo"])
    for number, expected in situation["expect"].items():
        row = repository.pulls.get(number=number)
        pull, stack = public.pull(row, repository.name), public.stack(row.stack, repository.name)
        for key, value in expected.items():
            assert _HOLDS[key](pull, stack, value), f"#{number} {key}={value!r}\n{pull}\n{stack}"


def _everything_said(pull, stack):
    texts = [stack.summary, *stack.caveats, stack.next_step, pull.ci.note]
    texts += [text for cause in pull.ci.causes for text in (cause.text, cause.reproduce)]
    return "\n".join(filter(None, texts))


def _origins(pull):
    return sorted(cause.origin for cause in pull.ci.causes if cause.blocking)


def _blames(pull):
    return {cause.blame for cause in pull.ci.causes}


def _first_action(stack):
    return stack.actions[0].kind if stack.actions else None


_HOLDS = {
    "state": lambda pull, stack, state: pull.state == state,
    "parent": lambda pull, stack, parent: pull.parent == parent,
    "ci": lambda pull, stack, state: pull.ci.state == state,
    "landable": lambda pull, stack, landable: (pull.number in stack.landable) == landable,
    "blocker": lambda pull, stack, kind: any(each.kind == kind for each in pull.blockers),
    "origins": lambda pull, stack, origins: _origins(pull) == sorted(origins),
    "blame": lambda pull, stack, blames: set() < _blames(pull) <= set(blames),
    "verdict": lambda pull, stack, verdict: stack.verdict == verdict,
    "turn": lambda pull, stack, turn: stack.turn == turn,
    "action": lambda pull, stack, kinds: _first_action(stack) in kinds,
    "not_action": lambda pull, stack, kind: all(each.kind != kind for each in stack.actions),
    "command_lacks": lambda pull, stack, text: text not in (stack.command or ""),
    "says": lambda pull, stack, text: text in _everything_said(pull, stack),
}
