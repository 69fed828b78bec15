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
    contexts, errors = [], []

    def note(message):
        is_provoked = re.search(
            "status of 4|ERR_INTERNET_DISCONNECTED|ERR_FAILED|REFUSED", message.text
        )
        if message.type == "error" and not is_provoked:
            errors.append(message.text)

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
    # A page that keeps itself up to date also notices that its test's server has stopped.
    provoked = "Response Status Error Code 4|htmx:afterRequest|htmx:sendError"
    assert [each for each in errors if not re.search(provoked, each)] == []


@pytest.fixture
def page(visit, server):
    return visit(server.url)
