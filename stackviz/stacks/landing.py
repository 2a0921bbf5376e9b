"""How a repository lands: what its latest lands show, and what the rules are told of it."""

from django.conf import settings
from msgspec.json import decode

from stackviz.formats.merge_rules import parse_merge_rules
from stackviz.rules.answers import Event
from stackviz.rules.facts import LandingHabits, PullFacts, RepositoryFacts
from stackviz.rules.landing.choice import LandingChoice, choose
from stackviz.rules.landing.habits import LANDS_READ, Land, read_habits, read_land
from stackviz.rules.landing.protection import combine
from stackviz.snapshot import BranchRules
from stackviz.stacks import repositories
from stackviz.stacks.encoding import to_json
from stackviz.stacks.failure_history import StoredHistory
from stackviz.stacks.models import Landing, Repository, TrunkCommit, TrunkEffect


def repository_facts(repository: Repository) -> RepositoryFacts:
    # The demo's commands must not reach a real repository that happens to have its name.
    site = "https://github.example" if repository.demo else settings.GITHUB_WEB_URL
    rules = filter(None, [repository.rulesets_json, repository.protection_json])
    return RepositoryFacts(
        name=repository.name,
        url=f"{site}/{repository.name}",
        default_branch=repository.default_branch,
        landing_override=repository.landing_override or None,  # type: ignore[arg-type]
        habits=decode(repository.habits_json, type=LandingHabits),
        branch_rules=combine([decode(text, type=BranchRules) for text in rules]),
        merge_bot=repository.merge_bot,
        merge_rules=parse_merge_rules(repository.merge_rules) if repository.merge_rules else None,
        teams=repository.approver_teams,
        incidents=repository.incidents,
        ci_labels=repository.ci_labels,
        failure_history=StoredHistory(repository),
    )


def choice(repository: Repository) -> LandingChoice:
    return choose(repository_facts(repository))


def latest_lands(repository: Repository) -> list[Land]:
    """The newest first. A trunk commit can tell of a land before its PR has been read."""
    commits = TrunkCommit.objects.filter(repository=repository).order_by("-committed_at")
    effects = TrunkEffect.objects.filter(commit__in=commits[:LANDS_READ], kind="landed")
    landings = Landing.objects.filter(repository=repository, kind="landed").order_by("-at")
    rows = [
        *effects.values_list("commit__committed_at", "number", "event_json"),
        *landings.values_list("at", "pull__number", "event_json")[:LANDS_READ],
    ]
    latest = {number: (at, text) for at, number, text in rows}
    numbers = sorted(latest, key=lambda number: (latest[number][0], number), reverse=True)
    pulls = repository.pulls.filter(number__in=numbers).only(
        "repository", "number", "snapshot_json"
    )
    facts = {pull.number: PullFacts(pull=pull.snapshot) for pull in pulls if pull.snapshot}
    lands = (
        read_land(
            decode(latest[number][1], type=Event), facts.get(number), repository.default_branch
        )
        for number in numbers
    )
    return [land for land in lands if land][:LANDS_READ]


def learn_habits(repository: Repository) -> bool:
    """Store what the latest lands show. Returns whether the open stacks became due by it."""
    habits_json = to_json(read_habits(latest_lands(repository)))
    if habits_json == repository.habits_json:
        return False
    before = choice(repository)
    repositories.update(repository, habits_json=habits_json)
    if before.heeds_github or choice(repository).heeds_github:
        repositories.judge_again(repository)
        return True
    return False
