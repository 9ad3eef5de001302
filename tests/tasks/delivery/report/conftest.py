import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if any page complains, or asks for a file outside its folder."""
    context = browser.new_context(offline=True)
    faults = []

    def open_page(path, width=1300):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        folder = path.parent.as_uri() + "/"
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("requestfailed", faults.append)
        page.on("console", lambda note: note.type in ("error", "warning") and faults.append(note))
        page.on("request", lambda sent: sent.url.startswith(folder) or faults.append(sent))
        page.goto(path.as_uri())
        page.locator("figure:not([data-drawn])").last.wait_for(state="detached", timeout=120_000)
        return page

    yield open_page
    context.close()
    assert faults == []
