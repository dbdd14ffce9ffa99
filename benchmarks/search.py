"""How often the site's search has the right section among its first three results.

Usage: python benchmarks/search.py [QUERIES] [--site FOLDER] [--words-only]

Each line of QUERIES is a query, then `|`, then the sections that would answer it, parted by `|`.
A section is the start of its page's name, a colon, and its heading or the start of it:

    how much data do I need | 07: How long to record | 12: How long must I record?

A page's name alone, such as `14`, accepts any section of that page.
"""

import argparse
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
import build_book
import chromium
from playwright.sync_api import Page
from serving import static_site

QUERIES = Path(__file__).with_name("search_queries.txt")
SAVE_DATA = "Object.defineProperty(navigator.connection, 'saveData', {value: true})"
_RESULTS = (
    "links => links.map(a => [a.pathname.split('/').pop(), a.querySelector('b').textContent])"
)


def read_queries(file: Path) -> dict[str, list[str]]:
    lines = file.read_text(encoding="utf-8").splitlines()
    rows = (line.split("|") for line in lines if line.strip() and not line.startswith("#"))
    return {query.strip(): sections for query, *sections in rows}


def results(page: Page, query: str) -> list[list[str]]:
    """Type `query` into the open search box, and read the page and heading of each result."""
    page.locator("#pst-search-dialog input").fill(query)
    is_shown = "query => document.querySelector('.sb-found ol').dataset.query === query"
    page.wait_for_function(is_shown, arg=query)
    return page.locator(".sb-found a").evaluate_all(_RESULTS)


def wait_for_meaning(page: Page) -> None:
    """Search once, which starts the model's download, and wait until it is ready."""
    results(page, "wealth")
    page.wait_for_selector("[data-meaning=ready]", timeout=120_000)


def _letters(heading: str) -> str:
    return re.sub(r"^\d+\. |\W", "", heading.strip().lower())


def rank(found: list[list[str]], sections: list[str]) -> int | None:
    """The place, from 1, of the first result that is one of `sections`."""
    for place, (file, title) in enumerate(found, 1):
        for start, _, heading in (section.strip().partition(":") for section in sections):
            if file.startswith(start) and _letters(title).startswith(_letters(heading)):
                return place
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("queries", type=Path, nargs="?", default=QUERIES)
    parser.add_argument("--site", type=Path, default=build_book.SITE)
    parser.add_argument("--words-only", action="store_true", help="as before the model has loaded")
    given = parser.parse_args()
    queries, hits = read_queries(given.queries), 0
    with chromium.launch() as browser, static_site(given.site.resolve()) as root:
        page = browser.new_page()
        if given.words_only:
            page.add_init_script(SAVE_DATA)
        page.goto(f"{root}book/index.html")
        page.keyboard.press("Control+k")
        if not given.words_only:
            wait_for_meaning(page)
        for query, sections in queries.items():
            found = results(page, query)
            place = rank(found, sections)
            if place and place <= 3:
                hits += 1
            else:
                first = "; ".join(f"{file[:2]}: {title}" for file, title in found[:3])
                print(f"{query!r}: {f'at {place}' if place else 'not shown'}, after {first}")
    print(f"{hits} of {len(queries)} have the right section in the first three results.")
