from datetime import datetime, time

import pytest

from support.outreach import SUNDAY, after
from support.report import night, whole_university


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The report of the hand-written university."""
    return night(whole_university(tmp_path_factory.mktemp("site")), SUNDAY)


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if any page complains, or asks for a file outside its folder."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(120_000)
    faults = []

    def open_page(path, size=(1280, 900), today=None, script=""):
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.add_init_script(script)
        page.clock.set_fixed_time(datetime.combine(today or after(1), time(9)))
        folder = path.parent.as_uri() + "/"
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda note: note.type in ("error", "warning") and faults.append(note))
        page.on("request", lambda sent: sent.url.startswith(folder) or faults.append(sent))
        page.goto(path.as_uri())
        page.locator("figure:not([data-drawn])").last.wait_for(state="detached")
        return page

    yield open_page
    context.close()
    assert faults == []
