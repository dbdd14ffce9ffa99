"""Every page of the built book, as a reader's browser meets it.

Loading a page and typesetting its formulas costs more than any check, so each is loaded once, on a
phone. Its tests share it, and each leaves it as it found it.
"""

import re

import phone
import pytest
from axe_playwright_python.sync_playwright import Axe
from build_book import ROOT
from playwright.sync_api import expect
from serving import static_site

pytestmark = [pytest.mark.browser, pytest.mark.book]
PAGES = sorted(source.stem for source in ROOT.glob("book/*.md"))
LAPTOP = {"width": 1280, "height": 900}

# Labels that stick out of their figure's box would be cut off, or widen a phone's page.
STRAY_LABELS = """() => [...document.querySelectorAll(".sb-panels text")].filter(text => {
  const inner = text.getBoundingClientRect();
  const outer = text.closest(".sb-figure").getBoundingClientRect();
  return inner.width && (inner.left < outer.left - 1 || inner.right > outer.right + 1);
}).map(text => text.textContent)"""

# Click whatever lies under the last word of each title, and list the solutions that stay shut.
SHUT_SOLUTIONS = """titles => titles.filter(title => {
  title.scrollIntoView({block: "center", behavior: "instant"});
  const texts = document.createTreeWalker(title, NodeFilter.SHOW_TEXT), words = new Range();
  while (texts.nextNode()) if (texts.currentNode.data.trim()) words.selectNode(texts.currentNode);
  const box = words.getClientRects()[0];
  document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).click();
  return title.parentElement.matches(".toggle-hidden") || location.hash;
}).map(title => title.textContent)"""

DEAD_SLIDERS = """sliders => sliders.filter(slider => {
  const figure = slider.closest(".explorable"), panels = figure.querySelector(".sb-panels");
  const drawn = value => {
    slider.value = value;
    slider.dispatchEvent(new Event("input", {bubbles: true}));
    return figure.querySelector(".sb-readout").textContent && panels.innerHTML;
  };
  const before = panels.innerHTML;
  const [low, high, after] = [slider.min, slider.max, slider.value].map(drawn);
  return !low || !high || (low === before && high === before) || after !== before;
}).map(slider => slider.ariaLabel)"""

# Formulas whose full stop or comma has fallen to the next line.
STRANDED_MARKS = """all => all.filter(formula => {
  const after = formula.nextSibling ?? formula.parentElement.nextSibling, mark = new Range();
  if (after?.nodeType !== Node.TEXT_NODE || !/^[.,;:?]/.test(after.data)) return false;
  mark.setStart(after, 0);
  mark.setEnd(after, 1);
  return mark.getBoundingClientRect().right < formula.getBoundingClientRect().right - 1;
}).map(formula => formula.closest("p, li, td")?.textContent.slice(0, 60))"""

# Tables, drawn or printed, that run off the screen with nothing to say so.
HIDDEN_COLUMNS = """all => all.filter(table => {
  const edge = Math.max(table.getBoundingClientRect().right, table.scrollWidth);
  const scroller = table.closest(".sb-scrolls");
  const saysSo = scroller && getComputedStyle(scroller, "::before").content != "none";
  return edge > innerWidth && !saysSo;
}).map(table => table.textContent.slice(0, 60))"""

# Cells in which a sentence runs down a column that is only a word or two wide.
CRAMPED_CELLS = """all => all.filter(cell => {
  const {width, height} = cell.getBoundingClientRect();
  return width < 130 && height > 4.5 * parseFloat(getComputedStyle(cell).lineHeight);
}).map(cell => cell.textContent.slice(0, 60))"""

# Printed words that have to be scrolled to, though they are not set out in columns.
UNWRAPPED = """all => all.filter(printed => printed.scrollWidth > printed.clientWidth + 1)
  .map(printed => printed.textContent).filter(text => !text.includes("  "))"""

# Solutions whose title runs under the button at its right.
COVERED_TITLES = """titles => titles.filter(title => {
  const button = title.querySelector("button"), words = new Range();
  words.setStart(title, 0);
  words.setEndBefore(button);
  return words.getBoundingClientRect().right > button.getBoundingClientRect().left;
}).map(title => title.textContent)"""

BROKEN_FORMULAS = """all => all.filter(formula => {
  const boxes = [...formula.querySelectorAll("mjx-math > *")].map(x => x.getBoundingClientRect());
  const seen = boxes.filter(box => box.width > 1);
  return seen.some((box, i) => i && box.left < seen[i - 1].left);
}).map(formula => formula.textContent)"""

STEPS = "all => all.map(stage => [...stage.querySelectorAll('input')].map(s => +s.value))"
STILLS = "all => all.map(stage => JSON.parse(stage.dataset.still))"


@pytest.fixture(scope="module")
def address(site):
    with static_site(site) as served:
        yield served


@pytest.fixture(scope="module", params=PAGES)
def loaded(request, visiting, address):
    with visiting() as visit:
        page = visit(f"{address}book/{request.param}.html", **phone.SCREEN, reduced_motion="reduce")
        page.add_style_tag(content="* { transition: none !important }")
        shut = page.locator(".solution > .admonition-title").evaluate_all(SHUT_SOLUTIONS)
        phone.settle(page)
        yield page, shut


@pytest.fixture
def page(loaded):
    return loaded[0]


def audit(page, **options):
    page.wait_for_timeout(400)  # the theme marks what can scroll a moment after it changes
    # A drawing is one image with a description; its hundreds of paths only slow the audit.
    skipped = [".sb-panels > svg", "mjx-math", "mjx-assistive-mml"]
    if "/01-" not in page.url:  # code is coloured alike on every page
        skipped.append(".highlight pre > span")
    ours = {"include": ["article.bd-article"], "exclude": skipped}
    # Preloading would fetch imported style sheets from the wrong folder.
    options |= {"resultTypes": ["violations"], "preload": False}
    return [
        (finding["id"], [node["html"][:90] for node in finding["nodes"][:3]])
        for finding in Axe().run(page, context=ours, options=options).response["violations"]
        if finding["impact"] in ("serious", "critical")
    ]


def test_the_words_of_a_solutions_title_open_it(loaded):
    assert loaded[1] == []


def test_every_slider_changes_its_drawing(page):
    assert page.locator(".explorable:not(:has(input[type=range]))").count() == 0
    assert page.locator(".explorable input").evaluate_all(DEAD_SLIDERS) == []


def test_every_guess_is_answered(page):
    for guess in page.locator(".sb-guess").all():
        guess.locator("[data-status=right]").press("Enter")
        expect(guess.locator(".sb-reply")).to_contain_text("✓")


def test_an_answer_box_comes_without_its_code(page):
    assert page.locator(".cell:has(.sb-question) > .cell_input:visible").all_inner_texts() == []


def test_every_formula_is_typeset(page):
    assert page.locator("mjx-merror").all_inner_texts() == []
    assert page.locator("mjx-container [style*='color: red']").count() == 0  # an unknown macro
    assert page.locator(".math:not(:has(mjx-container))").count() == 0


def test_every_formula_fits_a_phone_and_none_is_a_tab_stop(page):
    assert phone.wide_formulas(page) == []
    assert (
        page.locator("mjx-container[tabindex='0'], .output[tabindex='0'] .sb-figure").count() == 0
    )


def test_no_line_starts_with_a_formulas_punctuation(page):
    assert page.locator("span.math > mjx-container").evaluate_all(STRANDED_MARKS) == []


def test_a_table_fits_a_phone_or_says_that_it_scrolls(page):
    assert page.locator("article table, .cell_output pre").evaluate_all(HIDDEN_COLUMNS) == []


def test_no_table_is_cramped_on_a_phone(page):
    assert page.locator("article td > p").evaluate_all(CRAMPED_CELLS) == []


def test_printed_sentences_wrap_on_a_phone(page):
    assert page.locator(".cell_output .highlight pre").evaluate_all(UNWRAPPED) == []


def test_a_number_stays_on_the_line_of_its_unit_or_its_name(page):
    prose = "\n".join(page.locator("article section > p").all_text_contents())
    assert re.findall(r"\d (?:ms|Hz)\b|(?:Chapter|Theorem) \d", prose) == []


def test_no_formula_in_a_table_is_broken(page):
    assert page.locator("td span.math").evaluate_all(BROKEN_FORMULAS) == []


def test_no_title_has_brackets_within_brackets(page):
    titles = page.locator(".admonition-title").all_text_contents()
    assert [title for title in titles if title.count("(") > 1] == []


def test_nothing_floats_over_a_phones_sliders(page):
    for top in 900, 600:  # the theme offers its button on the way back up
        page.evaluate("top => scrollTo({top, behavior: 'instant'})", top)
        page.wait_for_timeout(100)
    assert page.locator("#pst-back-to-top").is_hidden()
    assert page.locator(".bd-header-article").bounding_box()["height"] <= phone.BAR


def test_every_figure_is_seen_whole_on_a_phone(page):
    assert phone.tall_figures(page) + phone.small_labels(page) == []
    assert page.evaluate(STRAY_LABELS) == []


def test_a_page_fits_a_phone_and_is_accessible(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= phone.SCREEN["width"]
    assert page.get_attribute("html", "data-theme") == "light"
    assert audit(page) == []


def test_a_page_fits_a_laptop_and_is_legible_in_the_dark(page):
    page.set_viewport_size(LAPTOP)
    page.emulate_media(color_scheme="dark")
    try:
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        assert page.evaluate("document.documentElement.scrollWidth") <= LAPTOP["width"]
        assert page.evaluate(STRAY_LABELS) == []
        assert page.locator(".solution > .admonition-title").evaluate_all(COVERED_TITLES) == []
        assert audit(page, runOnly=["color-contrast", "scrollable-region-focusable"]) == []
    finally:
        page.emulate_media(color_scheme="light")
        page.set_viewport_size(phone.SCREEN)


def test_every_figure_prints_at_its_still(page):
    stages = page.locator(".sb-stage")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    printed = stages.evaluate_all(STEPS)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert printed == stages.evaluate_all(STILLS)
