import re
from html import unescape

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


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def rows(response):
    """The text of each item of a page's lists, sub-lists included."""
    feeds = re.findall(r'<ol class="plain feed">(.*?)</ol>', response.text, re.DOTALL)
    return [words(row) for feed in feeds for row in re.split(r"\n\s*(?=<li)", feed)[1:]]


def link(response, element_id):
    found = re.search(rf'id="{element_id}"[^>]* href="([^"]+)"', response.text)
    return found and unescape(found[1])
