"""Turning HTML into plain text that keeps its paragraphs, lists, tables and links."""

import re
import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning

_BLOCKS = (
    "address|article|blockquote|body|br|caption|center|dd|details|div|dl|dt|footer|h1|h2|h3|h4|h5|h6"
    "|header|hr|html|li|main|ol|p|pre|section|summary|table|td|th|title|tr|ul"
)
_INLINE = "a|b|code|em|font|i|span|strong|u|wbr"
_TAG = re.compile(rf"</?(?:{_BLOCKS}|{_INLINE})(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>", re.I)
_ENTITY = re.compile(r"&(?:#\d+|#x[0-9a-f]+|nbsp|shy|[nm]dash|[lg]t|quot);", re.I)


def without_markup(text: str) -> str:
    """Return the text of HTML, or of plain text with a few tags or entities. Other text is kept."""
    if not (_TAG.search(text) or _ENTITY.search(text)):
        return text
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        soup = BeautifulSoup(text, "html.parser")
    for hidden in soup(["script", "style", "template"]):
        hidden.decompose()
    # In a page a line end is only a space. In Markdown with a stray tag it is a line end.
    if soup.find(["p", "div", "li", "td"]):
        for string in soup.find_all(string=re.compile("\n")):
            if not string.find_parent("pre"):
                string.replace_with(type(string)(re.sub(r"\s+", " ", string)))
    for link in soup("a", href=re.compile("^https?:")):
        link.append(f" <{''.join(str(link['href']).split())}>")
    for element in soup(_BLOCKS.split("|")):
        edge = "\n" if element.name == "br" else "\n\n"
        element.insert_before("\n\n- " if element.name == "li" else edge)
        element.insert_after("" if element.name == "br" else edge)
    # Mail is laid out with tables too. Those hold other tables, or have one column.
    for table in [table for table in soup("table") if not table.find("table")]:
        if any(len(row(["td", "th"])) > 1 for row in table("tr")):
            table.replace_with("\n".join(map(_row, table("tr"))))
    return soup.get_text()


def _row(row: Tag) -> str:
    cells = (" ".join(cell.get_text().replace("|", " ").split()) for cell in row(["td", "th"]))
    return f"| {' | '.join(cells)} |"
