"""Sending a page's form as a browser does."""

from tests.web.html import parse


def submit(client, page, selector, **typed):
    """POST the form with the values that it shows, changed by `typed`, and follow the redirect."""
    [form] = parse(page).select(selector)
    values = {}
    for field in form.select("input[name], textarea[name], select[name]"):
        if field.name == "select":
            value = (field.select_one("option[selected]") or field.option)["value"]
        elif field.get("type") == "checkbox" and not field.has_attr("checked"):
            continue
        else:
            value = field.get("value", field.get_text().removeprefix("\n"))
        values.setdefault(field["name"], []).append(value)
    return client.post(form["action"], values | typed, follow=True)
