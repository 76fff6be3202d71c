"""What all tests share: Ctrl-C, a browser for pages, and the rule for heavy installs."""

import shutil
import signal

import pytest


def pytest_configure():
    """A shell starts background jobs with Ctrl-C ignored, and the command would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """`./dev test all` installs what a heavy test needs, so one that skips has failed."""
    report = yield
    if report.skipped and item.get_closest_marker("heavy"):
        report.outcome, report.longrepr = "failed", f"a heavy test skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium. A test that uses it is marked `heavy`."""
    from selenium import webdriver

    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if chromium is None or driver is None:
        pytest.fail("needs Debian's chromium and chromium-driver, which `./dev test all` installs")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    # Chromium's sandbox cannot start as root, which is how containers run the tests.
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,900"):
        options.add_argument(flag)
    options.add_argument("--disable-background-networking")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome
