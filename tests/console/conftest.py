import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.rig.caller import Caller
from tests.rig.processes import Server, run

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not on the PATH; on Debian: apt-get install chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET + CAMERA)


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    """A server that `countersign demo --fill` has filled, as for a newcomer."""
    folder = tmp_path_factory.mktemp("console")
    with Server({"data_dir": folder / "data"}, folder / "log") as server:
        keys = re.findall(r"(\w+) +(cs_\S+)", run(server.settings, "demo", "--fill"))
        server.callers = {role: Caller(server.http, key) for role, key in keys}
        server.files = folder / "data" / "demo"
        yield server


@pytest.fixture
def page(browser, demo):
    context = browser.new_context(base_url=demo.url, viewport={"width": 1360, "height": 860})
    page = context.new_page()
    page.errors, requests = [], []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    context.close()
    assert page.errors == []
    assert [url for url in requests if not url.startswith((demo.url, "data:", "blob:")) or "cs_" in url] == []


@pytest.fixture
def sign_in(page, demo):
    def enter(role, screen=""):
        page.goto("about:blank")
        page.goto(f"/#{screen}")
        page.get_by_label("Key").fill(demo.callers[role].key)
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    return enter
