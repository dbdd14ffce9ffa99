"""Index the built site, in place of Sphinx's search. ranking.js asks the questions.

Each section, exercise and entry of the API is indexed twice: its words by Pagefind, which takes it
for a page of its own, and its meaning by spikebet_meaning.py.
"""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from bs4 import Tag
from pagefind.index import PagefindIndex
from spikebet_built import read_articles
from spikebet_meaning import Section, write_vectors

_PARTS = "section:has(> :is(h1, h2, h3)), div.exercise, dl.py:not(dl.py *)"
_NOT_PROSE = (
    ".solution, form, noscript, .sb-guess, .sb-stage, .cell_output:not(:has(figure)), .cited-in"
)
# These say what a section is about, so their words count for more than a word of prose.
_TOPICS = ".sb-title, .proof > .admonition-title, strong, .descname"


class Part(NamedTuple):
    url: str
    meta: dict[str, str]
    body: Tag
    code: str  # searched, but kept out of the excerpts


def _words(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def _spell_formulas(article: Tag) -> None:
    """Keep TeX out of the excerpts: a formula stays only if it is plain letters and digits."""
    for formula in article.select(".math"):
        tex = formula.get_text().strip()[2:-2].replace(r"\alpha", "alpha")
        formula.replace_with(tex if re.fullmatch(r"[\w .,=+/()<>-]*", tex) else "…")


def _add_glossary(articles: dict[str, Tag]) -> None:
    """Move each of the glossary's rows to the section that defines its term."""
    for row in [row for page in articles.values() for row in page.select("#glossary tbody tr")]:
        *cells, place = row.extract().select("td")
        file, _, anchor = place.a["href"].partition("#")
        if target := articles[file].find(id=anchor):  # a preview's other pages are empty
            ours, meaning, theirs = map(_words, cells)
            note = Tag(name="p", attrs={"class": "glossary", "data-pagefind-weight": "2"})
            note.string = f"{ours[0].upper()}{ours[1:]}: {meaning}; {theirs}."
            target.css.closest(_PARTS).append(note)


def _heading(part: Tag) -> tuple[str, str]:
    """A part's title, and its anchor."""
    if part.name == "dl":
        return part.dt["id"].removeprefix("spikebet."), part.dt["id"]
    return _words(part.select_one("h1, h2, h3, .admonition-title").extract()), part["id"]


def _kind(part: Tag, title: str, file: str) -> str:
    """What ranking.js needs to know to put a section that teaches before what goes with it."""
    if file == "api.html":
        return "api"
    is_aside = title in ("Summary", "Exercises", "Further reading") or file == "references.html"
    return "aside" if is_aside or part.name != "section" else "section"


def read_parts(site: Path) -> Iterator[Part]:
    articles = read_articles(site)
    for article in articles.values():
        for unwanted in article.select(_NOT_PROSE):
            unwanted.extract()
        _spell_formulas(article)
        for tag in article.select(_TOPICS):
            tag["data-pagefind-weight"] = "2"
    _add_glossary(articles)
    for file, article in articles.items():
        chapter = _words(article.h1)
        for body in reversed(article.select(_PARTS)):  # each leaves before the part that holds it
            title, anchor = _heading(body.extract())
            if _words(body):
                meta = {"title": title, "page": chapter, "kind": _kind(body, title, file)}
                code = " ".join(_words(block.extract()) for block in body.select("pre"))
                yield Part(f"book/{file}#{anchor}", meta, body, code)


def _as_page(part: Part) -> str:
    fields = part.meta | {"code": part.code}
    meta = "".join(f'<p data-pagefind-meta="{k}">{escape(v)}</p>' for k, v in fields.items())
    return f'<html lang="en"><body>{meta}<main data-pagefind-body>{part.body}</main></body></html>'


async def _index_words(parts: list[Part], folder: Path) -> None:
    async with PagefindIndex({"output_path": str(folder)}) as index:
        for part in parts:
            await index.add_html_file(content=_as_page(part), url=part.url)


def _as_section(part: Part) -> Section:
    title, page = part.meta["title"], re.sub(r"^\d+\. ", "", part.meta["page"])
    notes = [_words(note) for note in part.body.select(".glossary")]
    terms = [term.strip(" .") for note in notes for term in re.split("[:;]", note)]
    prose = [_words(block) for block in part.body.select("p:not(.glossary), .sb-title, figcaption")]
    if part.meta["kind"] == "api":
        prose = prose[:1]  # the rest is about arguments
    return Section(part.url, part.meta, [title, f"{page}: {title}", *terms], prose)


def _topic_words(parts: list[Part]) -> list[str]:
    """The words that a slip of the fingers may be corrected to, commonest first."""
    names = [part.meta["title"] for part in parts]
    names += [_words(tag) for part in parts for tag in part.body.select(f"{_TOPICS}, .glossary")]
    counted = Counter(re.findall(r"[^\W\d]{5,}", " ".join(names).lower()))
    return [word for word, _ in counted.most_common()]


def write_index(site: Path) -> None:
    parts = list(read_parts(site))
    asyncio.run(_index_words(parts, site / "pagefind"))
    (site / "pagefind" / "topics.json").write_text(json.dumps(_topic_words(parts)), "utf-8")
    if (folder := site / "_static" / "meaning").exists():  # a preview goes without the model
        write_vectors([_as_section(part) for part in parts], folder)


def _finish(app: Any, error: Exception | None) -> None:
    if not error:
        write_index(Path(app.outdir))


def _turn_off_sphinxs_search(app: Any) -> None:
    app.builder.search = False


def setup(app: Any) -> dict[str, Any]:
    app.add_js_file("search.js", defer="defer")
    app.connect("builder-inited", _turn_off_sphinxs_search)
    app.connect("build-finished", _finish)
    return {"parallel_read_safe": True}
