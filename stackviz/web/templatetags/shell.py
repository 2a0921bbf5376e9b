from django import template

register = template.Library()


@register.simple_tag
def shell() -> dict:
    return {}
