from tests.web.html import parse

HOSTILE = [
    "say \"hi\" and 'bye'",
    "ends in a backslash\\",
    r"\N \G \l \n \" \\",
    "<b>bold</b>",
    "<script>alert(1)</script>",
    "a &amp; b &lt; &#0; &nbsp; & c",
    '"]; evil [label="x',
    "{a|b} <f0> -- -> // /* #",
    "]]> <!-- <?xml",
    "🎉 👩‍💻 日本語 שלום",
]


def words(element):
    """Like `text`, but with a space between any two elements, as between a row's cells."""
    return " ".join(element.get_text(" ").split())


def rows(response):
    """The text of each item of a page's lists, sub-lists included."""
    return [words(row) for row in parse(response).select(".feed > li")]


def link(response, element_id):
    found = parse(response).find(id=element_id)
    return found and found["href"]
