"""The teaching guide, the slides and the game on paper."""

import io
import math
import re
from itertools import pairwise

import numpy as np
import preview
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from build_book import ROOT
from playwright.sync_api import expect
from pypdf import PdfReader
from spikebet_slides import COURSE, Chapters, point_links, read_slides

import spikebet as sb
from spikebet.course import reading
from spikebet.course.source import read_pages

pytestmark = [pytest.mark.browser, pytest.mark.book]
GUIDE, PROBLEMS = (
    (ROOT / "book" / name).read_text(encoding="utf-8")
    for name in ("teaching.md", "problem-sets.md")
)
LECTURE = (COURSE / "lecture.md").read_text(encoding="utf-8")
MINUTES = [int(minutes) for minutes in re.findall(r"Notes, (\d+) min", LECTURE)]
# The number of each talk's title slide, and of the slide after the last.
TALKS = [n for n, text in enumerate([*LECTURE.split("\n---\n\n"), "# "], 1) if text[:2] == "# "]

# A slide, where its notes put the sliders, what they say of it, and what the read-out says.
QUOTED = [
    (6, ["175°", "6°", "140 Hz"], "both lose", "You have lost"),
    (6, ["175°", "70°", "140 Hz"], "both lose", "You have lost"),
    (8, ["3.5", "6"], "anticipates a fortune and loses", "= −"),
    (9, ["0.34", "0.2 Hz"], "about 4 bits", "0.068 bits per second"),
    (9, ["0.34", "20 Hz"], "about 400", "6.8 bits per second"),
    (10, ["10"], "15.3%", "15.3%"),
    (10, ["1000"], "34.8%", "34.8%"),
    (11, ["12 Hz"], "4.36%", "4.36%"),
    (13, ["1 × τΔ"], "61%", "61%"),
    (14, ["11.75 Hz"], "70%", "70%"),
    (16, ["1/4", "unit 10"], "16,091", "16,091"),
    (16, ["1/2", "unit 10"], "ruins her", "ruined"),
    (16, ["1/32", "unit 12, signal VI"], "13.6", "13.6"),
    (17, ["40", "unit 10"], "1,629", "1,629"),
    (17, ["40", "unit 8"], "4.46", "4.46"),
    (17, ["40", "unit 12, signal VI"], "on 1.2.", "holds 1.2."),
    (19, ["tuning", "0.5 Hz", "0.5 min"], "minute: undecided", "“undecided” against her"),
    (19, ["one episode", "5 Hz", "5 min"], "undecided too", "“undecided” against her"),
    (19, ["low baseline", "5 Hz", "5 min"], "does predict better", "“model” against her"),
    (29, ["second half"], "Rates wander", "66 of 144"),  # "nearly half", on the slide before
    (32, ["0%"], "nothing is won", "never reaches"),
]
SLIDE_TO = """(slider, text) => {
  for (let step = 0; step <= slider.max; step++) {
    slider.value = step;
    slider.dispatchEvent(new Event("input", {bubbles: true}));
    if (slider.getAttribute("aria-valuetext") === text) return true;
  }
}"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll(".face :is(p, td, span, text)")]
  .filter(part => part.checkVisibility() && !part.closest("mjx-container"))
  .map(part => {
    const {a, b} = part.getScreenCTM?.() ?? {a: 1, b: 0};
    return parseFloat(getComputedStyle(part).fontSize) * Math.hypot(a, b);
  }))"""
JUMPS = """() => [...document.querySelectorAll(".face:has(input)")].filter(face => {
  const sliders = [...face.querySelectorAll("input")], heights = new Set();
  for (let state = 0; state < 48; state++) {
    let rest = state;
    for (const slider of sliders) {
      slider.value = rest % (+slider.max + 1);
      rest = Math.floor(rest / (+slider.max + 1));
      slider.dispatchEvent(new Event("input", {bubbles: true}));
    }
    heights.add(face.querySelector(".sb-panels").clientHeight);
  }
  return heights.size > 1;
}).map(face => face.dataset.number)"""
SPILLS = """() => [...document.querySelectorAll(".face, aside")].filter(
  box => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1
).map(box => box.textContent.slice(0, 60))"""


def plan(text, heading):
    """The rows of the first table under a heading."""
    table = re.search(rf"(?s)## {heading}.*?\|---[^\n]*\n(.*?)\n\n", text + "\n")[1]
    return [[cell.strip() for cell in row.strip("|").split("|")] for row in table.splitlines()]


def module():
    return [row for weeks in ("four-week", "fifth", "sixth") for row in plan(GUIDE, f"A {weeks}")]


def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def cells(table):
    rows = ([cell.text for cell in row.select("td")] for row in table.select("tr"))
    return [row for row in rows if row]


def number(text):
    return -math.inf if text == "bust" else float(text.replace("−", "-").rstrip("%°"))


def test_the_lecture_plan_follows_the_slides_and_takes_75_minutes():
    covered = []
    for minutes, slides, _ in plan(GUIDE, "A lecture"):
        ends = [int(end) for end in slides.split("–")]
        covered += range(ends[0], ends[-1] + 1)
        assert sum(MINUTES[ends[0] - 1 : ends[-1]]) == int(minutes)
    assert covered == list(range(1, TALKS[1]))
    assert sum(MINUTES[: len(covered)]) == 75


def test_each_later_talk_opens_a_class_of_the_sixth_week():
    classes = plan(GUIDE, "A sixth week")
    for row, (first, after) in zip(classes, pairwise(TALKS[1:]), strict=True):
        assert row[3].startswith(f"Slides {first} to {after - 1}")
        assert sum(MINUTES[first - 1 : after - 1]) == int(row[2].split("+")[0])


def test_the_cuts_leave_an_hour_and_50_minutes():
    cuts = [re.findall(r"\d+", cut) for cut in re.findall(r"drop (?:slides )?(.*? and \d+)", GUIDE)]
    saved = np.cumsum([sum(MINUTES[int(slide) - 1] for slide in cut) for cut in cuts])
    assert list(75 - saved) == [60, 50]


def test_the_other_plans_and_the_rubric_add_up():
    assert sum(int(row[0]) for row in plan(GUIDE, "A half-day")) == 210
    assert [sum(map(int, row[2].split("+"))) for row in module()] == [75] * 12
    assert sum(int(row[0]) for row in plan(PROBLEMS, "Capstone")) == 100


def test_the_module_reads_every_chapter_in_the_time_that_the_guide_allows():
    read = [[int(chapter) for chapter in re.findall(r"\d+", row[1])] for row in module()]
    minutes = reading.minutes()
    assert sorted(chapter for chapters in read for chapter in chapters) == sorted(minutes)
    weeks = np.reshape([sum(map(minutes.get, chapters)) for chapters in read], (-1, 2)).sum(axis=1)
    assert (weeks.argmax() + 1, weeks.max() <= 3.5 * 60) == (3, True)
    assert sum(map(minutes.get, [1, 3, 6, 9])) == pytest.approx(3 * 60, abs=30)


def test_each_route_reads_what_its_chapters_need_and_is_timed_for_its_own_chapters():
    needs = {3: {1}, 4: {2, 3}, 5: {4}, 6: {1}, 7: {6}, 8: {3, 4}, 9: {1, 3, 6}, 10: {9}}
    needs |= {11: {9, 13}, 12: {9}, 13: {3, 6}, 14: {4, 6}, 15: {4, 8, 9}}
    needs |= {16: {3, 6}, 17: {3, 6}}
    front = (ROOT / "book/index.md").read_text(encoding="utf-8")
    _, *routes = plan(front, "Ways to read it")
    assert len(routes) >= 3
    for _, links, time in routes:
        route = [int(chapter) for chapter in re.findall(r"\]\((\d+)", links)]
        assert route == [int(chapter) for chapter in re.findall(r"\d+", time)]
        for place, chapter in enumerate(route):
            assert needs.get(chapter, set()) <= set(route[:place]), (route, chapter)


def test_reading_times_count_the_words_and_figures_that_the_page_shows(visit, site):
    page = visit((site / "book/06-ville.html").as_uri())
    words, cells = reading.length(read_pages(ROOT / "book")[5])
    assert words == pytest.approx(page.evaluate(preview._PROSE_WORDS), rel=0.03)
    shown_cells = ".cell:not(#exercises *):has(.cell_input, .sb-figure)"
    assert cells == page.locator(shown_cells).count()


@pytest.mark.parametrize(("name", "source"), [("teaching", GUIDE), ("problem-sets", PROBLEMS)])
def test_every_title_named_is_at_the_place_linked(site, name, source):
    links = parsed(site / "book" / f"{name}.html").select("article a:has(em)")
    assert len(links) == source.count("[*") > 0
    pages = {
        page: parsed(site / "book" / page) for page in {a["href"].split("#")[0] for a in links}
    }
    for link in links:
        page, anchor = link["href"].split("#")
        titles = pages[page].find(id=anchor).select("h2, .admonition-title, .sb-title")
        assert any(link.text in title.text.replace("'", "’") for title in titles), link.text


def test_a_missing_title_is_an_error(site):
    chapters = Chapters(site / "book")
    with pytest.raises(LookupError, match="'Gone', which is not in 01-"):
        read_slides("{01: Gone}\n\nNotes, 1 min: None.", chapters)
    with pytest.raises(LookupError, match="'Race the GLM', which is not in 06-"):
        point_links('<a href="06-ville.html"><span><em>Race the GLM</em></span></a>', chapters)


@pytest.fixture
def deck(site, tmp_path):
    """The slides' address, in a folder with nothing else."""
    (tmp_path / "slides.html").write_bytes((site / "slides.html").read_bytes())
    return (tmp_path / "slides.html").as_uri()


def shown(page):
    return int(page.locator(".face:visible").get_attribute("data-number"))


def test_every_slide_fits_and_its_figure_moves_offline(visit, deck):
    page = visit(deck, offline=True)
    page.keyboard.press("n")
    moved = 0
    for slide in range(1, len(MINUTES) + 1):
        assert shown(page) == slide
        expect(page.locator("aside:visible")).to_contain_text(f"Slide {slide},")
        if page.locator(".explorable:visible").count():
            drawings = set()
            for key in ("Home", "End"):
                for slider in page.locator("input:visible").all():
                    slider.press(key)
                for cases in page.locator(".sb-cases:visible").all():
                    cases.get_by_role("radio").nth(0 if key == "Home" else -1).click()
                drawings.add(page.locator(".sb-panels:visible").inner_html())
                assert page.evaluate(SPILLS) == []
            moved += len(drawings) == 2
        page.keyboard.press("PageDown")
    assert moved == page.locator(".explorable").count() > 0
    assert page.locator(".math:not(:has(svg)), [data-mjx-error]").count() == 0


def test_the_notes_quote_the_figures(visit, deck):
    page = visit(deck)
    for slide, settings, note, readout in QUOTED:
        part = page.locator(".slide").nth(slide - 1)
        for slider, text in zip(part.locator("input").all(), settings, strict=False):
            assert slider.evaluate(SLIDE_TO, text), (slide, text)
        expect(part.locator("aside")).to_contain_text(note)
        expect(part.locator(".sb-readout")).to_contain_text(readout)


def test_no_text_on_a_slide_is_too_small_for_a_room(visit, deck):
    assert 19 <= visit(deck, height=720).evaluate(SMALLEST_TEXT) < math.inf


def test_arrows_move_a_focused_slider_and_otherwise_the_slides(visit, deck):
    page = visit(deck + "#3")
    page.keyboard.press("ArrowRight")
    slider = page.locator("input:visible")
    slider.press("ArrowRight")
    assert (shown(page), slider.input_value()) == (4, "1")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowLeft")
    assert shown(page) == 3


def test_a_slides_named_cases_are_buttons_for_mouse_finger_and_keys(visit, deck):
    page = visit(deck + "#19", has_touch=True)
    chosen, buttons = page.get_by_role("radio", checked=True), page.get_by_role("radio")
    before = page.locator(".sb-panels:visible").inner_html()
    buttons.nth(2).click()
    expect(chosen).to_have_text("low baseline")
    buttons.nth(0).tap()
    page.keyboard.press("ArrowRight")
    expect(chosen).to_have_text("one episode")
    assert shown(page) == 19 and page.locator(".sb-panels:visible").inner_html() != before
    page.keyboard.press("PageDown")
    assert shown(page) == 20


def test_a_figure_stops_playing_when_its_slide_is_turned(visit, deck):
    page = visit(deck + "#17")
    button = page.locator(".slide").nth(16).locator(".sb-play")
    button.click()
    expect(button).to_have_text("Pause")
    page.keyboard.press("PageDown")
    expect(button).to_have_text("Play", timeout=3000)  # it would take ten seconds to finish


def test_no_drawing_changes_size_as_its_sliders_move(visit, deck):
    assert visit(deck, height=720).evaluate(JUMPS) == []


def test_a_swipe_turns_the_slide_unless_it_drags_a_slider(visit, deck):
    page = visit(deck + "#4", has_touch=True)
    screen = page.context.new_cdp_session(page)

    def swipe_left(target):
        box = page.locator(target).bounding_box()
        for kind, along in [("touchStart", 0.9), ("touchMove", 0.7), ("touchMove", 0.5)]:
            finger = {"x": box["x"] + along * box["width"], "y": box["y"] + box["height"] / 2}
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe_left("input:visible")
    expect(page.locator("input:visible")).not_to_have_value("0")
    assert shown(page) == 4
    swipe_left(".sb-panels:visible")
    expect(page.locator(".face:visible")).to_have_attribute("data-number", "5")


def test_the_notes_window_follows_the_slides_even_after_a_reload(visit, deck):
    page = visit(deck)
    with page.expect_popup() as opened:
        page.keyboard.press("w")
    notes = opened.value
    notes.wait_for_load_state()
    page.keyboard.press("ArrowRight")
    expect(notes.locator("aside:visible")).to_contain_text("Slide 2, minutes 3 to 15")
    page.reload()
    page.keyboard.press("ArrowRight")
    expect(notes.locator("aside:visible")).to_contain_text("Slide 3,")
    notes.reload()
    notes.keyboard.press("ArrowRight")
    expect(page.locator(".face:visible")).to_have_attribute("data-number", "4")


@pytest.mark.parametrize("notes", [False, True])
def test_the_slides_print_one_to_a_page(visit, deck, notes):
    page = visit(deck)
    if notes:
        page.keyboard.press("n")
    printed = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert len(printed) == len(MINUTES)
    assert ("Vote again" in printed[19].extract_text()) == notes
    assert "16,091." in printed[15].extract_text()  # the figure's `still`, and not its start


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("name", ["game-sheet", "game-key"])
def test_the_sheet_and_the_key_are_one_page_each(visit, site, name, paper):
    page = visit((site / f"{name}.html").as_uri())
    assert len(PdfReader(io.BytesIO(page.pdf(format=paper))).pages) == 1


@pytest.mark.parametrize("name", ["game-sheet", "game-key"])
def test_the_sheet_and_the_key_fit_a_phone(visit, site, name):
    page = visit((site / f"{name}.html").as_uri(), width=390)
    spilt = "all => all.filter(cell => cell.scrollWidth > cell.clientWidth).length"
    assert page.locator("th, td").evaluate_all(spilt) == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("name", ["slides.html#6", "game-sheet.html", "game-key.html"])
def test_the_pack_is_accessible(visit, site, name):
    page = visit(f"{site.as_uri()}/{name}")
    audit = Axe().run(page, context={"exclude": ["svg"]}).response["violations"]
    assert [found["id"] for found in audit if found["impact"] in ("serious", "critical")] == []


def test_the_key_holds_real_bins_and_the_sheet_scores_them(site):
    sheet, key = parsed(site / "game-sheet.html"), parsed(site / "game-key.html")
    recording = sb.datasets.head_direction()
    train, test = sb.split(len(recording.angle))
    bins = test[((np.arange(12) + 0.5) * len(test) / 12).astype(int)]
    counts = recording.counts[:, 4]
    asked, rounds = cells(sheet.find(id="rounds")), cells(key.find(id="rounds"))
    assert [row[:2] + [""] * 4 for row in rounds] == asked
    assert [int(row[3]) for row in rounds] == list(counts[bins])
    assert [number(row[1]) for row in rounds] == pytest.approx(
        np.degrees(recording.angle[bins]), abs=1
    )

    # Play the copier's bets by the sheet's table, as a student would.
    bets = [heading.text for heading in sheet.find(id="points").tr.select("th")[1:]]
    fires, silent = (dict(zip(bets, row, strict=True)) for row in cells(sheet.find(id="points")))
    points = [number((fires if row[2] == "FIRED" else silent)[row[7]]) for row in rounds]
    assert list(np.cumsum(points)) == [number(row[8]) for row in rounds]

    fired, baseline = counts[bins] > 0, sb.Bernoulli(np.mean(counts[train] > 0))
    glm = sb.fit_tuning(recording.angle[train], counts[train]).predict(recording.angle[bins])
    copier = [number(row[7]) / 100 for row in rounds]
    for chances, column in [(1 - np.exp(-glm), 6), (copier, 8)]:
        bits = sb.log_wealth(fired, sb.Bernoulli(chances), baseline)[-1] / np.log(2)
        assert number(rounds[-1][column]) / 10 == pytest.approx(bits, abs=0.3)
        assert 2**bits > 20  # the goal is within reach
    assert rounds[-1][10] == "bust"
