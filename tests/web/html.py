"""Reading pages as a browser does."""

from bs4 import BeautifulSoup


def parse(response):
    """The page, for CSS selectors: `parse(response).select_one("#pane h2")`."""
    return BeautifulSoup(response.text, "html.parser")


def text(element):
    """What an element or a whole response says, with its white space collapsed."""
    if hasattr(type(element), "status_code"):
        element = parse(element)
    return " ".join(element.get_text().split())


def texts(response, selector):
    return [text(element) for element in parse(response).select(selector)]


def attributes(response, selector, name):
    return [element[name] for element in parse(response).select(selector)]
