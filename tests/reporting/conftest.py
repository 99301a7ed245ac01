import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("chromium is not on the PATH")
    assert chromium, "CI needs chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, and fails the test on any console error or request."""
    page, problems = browser.new_page(offline=True), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    local = ("file:", "blob:")
    page.on("request", lambda r: r.url.startswith(local) or problems.append(r.url[:80]))

    def opened(report, query=""):
        (tmp_path / "report.html").write_bytes(report)
        page.goto((tmp_path / "report.html").as_uri() + query)
        return page

    yield opened
    assert page.locator("img").count() == 0
    page.close()
    assert problems == []
