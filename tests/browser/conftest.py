import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import Server, scene

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    camera = tmp_path_factory.mktemp("camera") / "face.mjpeg"
    camera.write_bytes(b"".join(scene((7, number)) * 20 for number in range(1, 6)))
    installed = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=next(installed, None),
            args=[
                "--host-resolver-rules=MAP lab.test 127.0.0.1",
                "--no-proxy-server",
                "--use-fake-device-for-media-stream",
                "--use-fake-ui-for-media-stream",
                f"--use-file-for-fake-video-capture={camera}",
            ],
        )


@pytest.fixture(scope="session")
def server(folder_with_sample, tmp_path_factory):
    with Server(shutil.copytree(folder_with_sample, tmp_path_factory.mktemp("web") / "data")) as it:
        yield it


@pytest.fixture
def visit(browser):
    """Open a browser of its own on a site. The test fails if its console shows an error."""
    contexts, errors, cut = [], [], []

    def note(message):
        # Tests ask for refusals and cut connections, and a page outlives its test's server.
        provoked = "status of 4|Error Code 4|ERR_INTERNET_DISCONNECTED|ERR_FAILED|REFUSED"
        if message.type == "error" and not re.search(provoked, message.text):
            errors.append(message.text)
        elif re.search("ERR_", message.text):
            cut.append(message.text)

    def open_page(url, width=1024, **options):
        viewport = {"width": width, "height": 768}
        contexts.append(
            browser.new_context(
                base_url=url, viewport=viewport, ignore_https_errors=True, **options
            )
        )
        contexts[-1].on("console", note)
        contexts[-1].on("weberror", lambda error: errors.append(str(error.error)))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    # htmx reports each failed connection twice more. Any other report of its is a fault.
    echoes = [each for each in errors if each in ("htmx:afterRequest", "htmx:sendError")]
    assert [each for each in errors if each not in echoes] == []
    assert len(echoes) <= 2 * len(cut), echoes


@pytest.fixture
def page(visit, server):
    return visit(server.url)
