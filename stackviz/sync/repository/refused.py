"""Getting back the parts that GitHub refused."""

from stackviz.sync.models import Priority
from stackviz.sync.requests import request_pulls
from stackviz.sync.session import Session, polls


def try_again(session: Session) -> bool:
    """When a part's pause is over, one PR is read to see whether it works now."""
    if not session.limits.retry():
        return False
    newest = session.open_rows.order_by("-number").values_list("number", flat=True)[:1]
    request_pulls(session.repository, newest, Priority.SCAN)
    return True


def fill_gap(session: Session) -> bool:
    """Once it does, the PRs that were read without it are read again."""
    if not (since := session.limits.gap_since):
        return False
    lacking = session.open_rows.filter(fetched_at__gte=since - polls(5))
    lacking.update(incomplete=True, check_counts="")
    request_pulls(session.repository, lacking.values_list("number", flat=True), Priority.SCAN)
    session.limits.gap_since = None
    return True
