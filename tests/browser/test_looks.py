import pytest
from accessibility import faults
from support import SAMPLE

from eigenweb.lab.pages.catalogue import PAGES

PATHS = ["/", "/worksheets", "/worksheets/2-how-well", "/nowhere", SAMPLE, f"{SAMPLE}/photos/1"]
PATHS += [f"{SAMPLE}/{page}" for page in PAGES if page != "evaluate/compare"]
PATHS += [f"{SAMPLE}/evaluate/compare?size=23x28&disturb=tilted"]


@pytest.mark.parametrize(("width", "scheme"), [(1024, "light"), (390, "dark")])
def test_every_page_fits_loads_and_meets_wcag(visit, server, width, scheme):
    page = visit(server.url, width, color_scheme=scheme)
    for path in PATHS:
        page.goto(path)
        page.locator("#cancel").wait_for(state="detached")
        assert faults(page) == [], path
