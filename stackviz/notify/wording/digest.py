"""A stand-up as a message."""

from urllib.parse import urlencode

from stackviz.notify.models import Subscription
from stackviz.notify.notice import Notice
from stackviz.notify.wording.parts import clean
from stackviz.reports.standup import Standup
from stackviz.stacks.models import Repository

_MAX_ITEMS = 40


def notice(report: Standup, repository: Repository, subscriptions: list[Subscription]) -> Notice:
    items = [(person.login, item) for person in report.people for item in person.items]
    lines = [report.data_note]  # first, since a chat may cut the message short
    last_login = None
    for login, item in items[:_MAX_ITEMS]:
        lines += [f"{login or 'Author not known'}:"] if login != last_login else []
        lines.append(f"• {item.line}")
        last_login = login
    if len(items) > _MAX_ITEMS:
        lines.append(f"And {len(items) - _MAX_ITEMS} more.")
    query = {"scope": _scope(subscriptions), "since": report.since.isoformat(timespec="minutes")}
    return Notice(
        events=["digest"],
        title=clean(", ".join(dict.fromkeys(each.stacks for each in subscriptions)), 150),
        headline=report.headline,
        details=[clean(line) for line in lines],
        repo=repository.name,
        path=f"{repository.url_for('standup')}?{urlencode(query)}",
    )


def _scope(subscriptions: list[Subscription]) -> str:
    """The tab that shows the same people, where there is one."""
    scopes = {f"team:{each.team.slug}" if each.team else each.scope for each in subscriptions}
    return scopes.pop() if len(scopes) == 1 else "all"
