"""The page of `trace --html`, in headless Chromium."""

import re

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.heavy


class Page:
    def __init__(self, browser):
        self.browser = browser

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        (element,) = self.all(selector)
        return element

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def cells(self):
        return [cell.get_property("textContent") for cell in self.all("tr[aria-current] td")]

    def places(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])]"
        script += ".map((mark) => [mark.x.baseVal.value, mark.y.baseVal.value])"
        return self.browser.execute_script(script, f"#scene {selector} use")

    def line(self, role):
        path = self.one(f"#scene .{role} path").get_dom_attribute("d")
        return [float(number) for number in re.findall(r"-?[\d.]+", path)]


@pytest.fixture
def open_trace(rosenblatt, browser, tmp_path):
    def opened(*arguments, **options):
        rosenblatt("trace", *arguments, "--html", "run.html", **options)
        browser.get((tmp_path / "run.html").as_uri())
        return Page(browser)

    yield opened
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_stepping_keeps_picture_table_and_curve_together(open_trace, examples):
    page = open_trace(examples / "book.csv", "--bound")
    negative, first, _ = page.places(".points")
    assert page.one("#position").text == "The start"

    page.one("#next").click()
    assert page.cells()[:5] == ["1", "1", "+1", "(3, 3)", "1"]
    assert page.places(".corrected") == [first]
    line = page.line("boundary")
    cursor = page.all(".cursor")[0].rect["x"]

    page.press(Keys.ARROW_RIGHT)
    assert page.cells()[:5] == ["2", "3", "-1", "(2, 2)", "0"]
    assert page.cells()[8] == "8 ≤ 52"
    assert page.places(".corrected") == [negative]
    assert page.line("before") == line != page.line("boundary")
    assert page.all(".cursor")[0].rect["x"] > cursor

    page.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
    assert page.all("#scene .boundary") == []
    assert "no line" in page.one("#story").text

    page.press(Keys.END, Keys.ARROW_RIGHT)
    assert (page.cells()[0], page.places(".mistakes")) == ("7", [])
    assert "= 117 updates" in page.one("#outcome").text
    page.press(Keys.HOME, Keys.ARROW_LEFT)
    assert page.cells()[0] == "0"


def test_playing_and_scrubbing(open_trace, examples, browser):
    page = open_trace(examples / "book.csv", "--form", "dual")
    page.all("#speed option")[-1].click()
    page.one("#play").click()
    WebDriverWait(browser, 60, 0.05).until(lambda _: page.one("#position").text == "Update 7")
    assert (page.one("#play").text, page.cells()[3]) == ("Play", "(2, 0, 5)")

    page.all("#steps tr")[6].click()
    assert page.one("#scrub").get_property("value") == "6"
    for slider in ("#scrub", "#charts > svg"):
        page.press(Keys.HOME)
        ActionChains(browser, duration=0).click(page.one(slider)).perform()
        assert page.cells()[0] in ("3", "4")

    page.all("#speed option")[0].click()
    page.one("#first").click()
    page.press(Keys.SPACE)
    assert page.one("#play").text == "Pause"
    page.press(Keys.SPACE)
    assert page.one("#play").text == "Play"


def test_names_stay_text(open_trace):
    data = "<!--<script>,{js}<b>&,y\n3,3,</script>\n4,3,</script>\n1,1,好瓜<img>\n"
    page = open_trace("-", stdin=data)
    page.press(Keys.END)
    assert page.all("b, img") == []
    assert page.all("th")[3].get_property("textContent") == "w (<!--<script>, {js}<b>&)"
    assert {"</script>", "好瓜<img>"} <= {text.text for text in page.all("#scene .legend text")}


def test_with_more_features_the_final_line_parts_the_classes(rosenblatt, open_trace):
    page = open_trace("-", stdin=rosenblatt("generate", "separable", "-d", 6).stdout)
    page.press(Keys.END)
    x, _, same_x, _ = page.line("boundary")
    across = [place[0] for place in page.places(".points")]
    assert (x, len(across)) == (same_x, 100)
    assert max(across[:50]) <= x <= min(across[50:])


def test_a_long_run_gives_a_bounded_page_that_ends_truly(rosenblatt, open_trace, tmp_path):
    data = rosenblatt("generate", "blobs", "-n", 2000, "--noise", 0.2).stdout
    page = open_trace("-", "--order", "shuffle", "--max-updates", 5000, stdin=data)
    assert (tmp_path / "run.html").stat().st_size < 8e6
    page.press(Keys.END)
    assert page.cells()[0] == "5000"
    assert "This page holds the first" in page.one("#outcome").text
