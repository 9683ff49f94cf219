"""The manual's pages, which are the Markdown files of `docs`, and searching them."""

import re
from dataclasses import dataclass
from functools import cache

from resources import MANUAL

START = "getting-started.md"
START_IN_JAPANESE = "getting-started.ja.md"
_CODE_OR_HEADING = re.compile(r"^```.*?^```|^#+ ([^\n]+)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Section:
    page: str
    """The file's name."""
    page_title: str
    heading: str
    text: str

    @property
    def link(self) -> str:
        return f"{self.page}#{anchor(self.heading)}"


def anchor(heading: str) -> str:
    """What follows # in a link to a heading, as GitHub spells it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


@cache
def pages() -> dict[str, str]:
    """The Markdown of each, by file name: the first pages, then the others in the order of their links on the first."""
    order = [START, START_IN_JAPANESE, *re.findall(r"\]\(([^)#]+)", (MANUAL / START).read_text("utf-8"))]
    paths = sorted(MANUAL.glob("*.md"), key=lambda path: ([*order, path.name].index(path.name), path.name))
    return {path.name: path.read_text("utf-8") for path in paths}


def sections(page: str) -> list[Section]:
    text = pages()[page]
    headings = [found for found in _CODE_OR_HEADING.finditer(text) if found[1]]
    ends = [*(found.start() for found in headings[1:]), len(text)]
    return [
        Section(page, headings[0][1], found[1].replace("`", ""), text[found.start() : end])
        for found, end in zip(headings, ends, strict=True)
    ]


def search(query: str) -> list[Section]:
    """The sections that hold every word, those with a word in their heading first."""
    words = query.casefold().split()
    found = [each for page in pages() for each in sections(page) if all(word in each.text.casefold() for word in words)]
    return sorted(found, key=lambda each: -sum(word in each.heading.casefold() for word in words))
