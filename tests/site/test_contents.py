"""What the built book holds, read from its HTML."""

import re
from functools import cache
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from build_book import ROOT, jupyter_book
from preview import copy_alone
from sphinx.errors import ExtensionError
from spikebet_parallel import refuse_shared_labels

pytestmark = pytest.mark.book
CHAPTERS = sorted(source.stem for source in ROOT.glob("book/[0-9]*.md"))


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_has_sliders_and_five_exercises_whose_solutions_pass(site, chapter):
    page = parsed(site / "book" / f"{chapter}.html")
    solutions = page.select("div.solution.dropdown")
    assert len(page.select(".explorable")) >= (3 if chapter >= "09" else 2)
    assert len(page.select("div.exercise")) == len(solutions) >= 5
    assert "needs an idea" in page.text
    assert sum("✓" in solution.text for solution in solutions) >= 3
    for solution in solutions:
        assert solution.text.count(".check(") == solution.text.count("✓")


def test_the_book_has_its_chapters_with_their_figures_and_exercises(site):
    pages = [parsed(site / "book" / f"{chapter}.html") for chapter in CHAPTERS]
    assert len(pages) >= 16
    assert sum(len(page.select(".explorable")) for page in pages) >= 55
    assert sum(len(page.select("div.exercise")) for page in pages) >= 75


def test_every_internal_link_leads_somewhere(site):
    broken = []
    for path in site.glob("book/*.html"):
        for link in parsed(path).select("a[href]"):
            url = urlsplit(link["href"])
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if url.scheme:
                continue
            if not target.is_file() or (url.fragment and not has_anchor(target, url.fragment)):
                broken.append((path.name, link["href"]))
    assert broken == []


@pytest.mark.parametrize("source", sorted(ROOT.glob("book/*.md")), ids=lambda path: path.stem)
def test_no_sentence_wraps_into_a_numbered_list(source):
    text = source.read_text(encoding="utf-8")
    assert re.findall(r"(?m)^[A-Za-z$].*[^:\n]\n1\. .*", text) == []


def has_anchor(path, fragment):
    return f'id="{unquote(fragment)}"' in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(("code", "builds"), [("1 + 1", True), ("1 / 0", False)])
def test_a_cell_that_raises_fails_the_build(tmp_path, code, builds):
    copy_alone(ROOT / "book/index.md", tmp_path)
    header = (ROOT / "book/index.md").read_text(encoding="utf-8").split("\n# ")[0]
    (tmp_path / "book/index.md").write_text(f"{header}\n# T\n\n```{{code-cell}}\n{code}\n```\n")
    assert (jupyter_book(tmp_path).returncode == 0) == builds


def test_a_label_that_two_processes_both_met_fails_the_build():
    def process(**homes):
        return SimpleNamespace(proof_list={k: {"docname": page} for k, page in homes.items()})

    refuse_shared_labels(None, process(ville="06"), [], process(ville="06", bh="11"))
    with pytest.raises(ExtensionError, match="ville is in both 06 and 12"):
        refuse_shared_labels(None, process(ville="06"), [], process(ville="12"))
