"""News as sentences."""

from stackviz.notify.changes import News
from stackviz.notify.notice import Notice
from stackviz.notify.wording import stack, trouble, turns
from stackviz.rules.answers import PullAnswer, StackAnswer


def notices(news: News, answer: StackAnswer, pulls: dict[int, PullAnswer]) -> list[Notice]:
    """At most one land, one all-clear, one notice of trouble, and one for each person's turn."""
    made = [
        stack.landed(news, answer, pulls),
        stack.all_clear(news, answer, pulls),
        trouble.notice(news, answer, pulls),
        *turns.notices(news, answer),
    ]
    return [notice for notice in made if notice]
