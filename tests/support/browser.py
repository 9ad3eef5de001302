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
