"""Chromium, as the fixture ``browser``."""

import shutil

import pytest

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# With no graphics card, Chromium would emulate one.
SOFTWARE = ["--disable-gpu", "--disable-software-rasterizer"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE + SOFTWARE)


def violations(page):
    from axe_playwright_python.sync_playwright import Axe

    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
    found = Axe().run(page, options={"runOnly": tags, "resultTypes": ["violations"]})
    return [(each["id"], each["nodes"][0]["html"]) for each in found.response["violations"]]
