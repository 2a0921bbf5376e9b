from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.simple_tag(takes_context=True)
def pull_link(context: template.Context, numbers: int | list[int]) -> SafeString:
    """Links to PRs. Those of the stack on show fill the pane; the others lead to their own."""
    members = {member.number for member in context["answer"].pulls}
    return format_html_join(
        ", ",
        '<a href="{0}pull/{1}"{2}>#{1}</a>',
        (
            (context["root"], number, mark_safe(f' data-pull="{number:d}"' * (number in members)))
            for number in ([numbers] if isinstance(numbers, int) else numbers)
        ),
    )
