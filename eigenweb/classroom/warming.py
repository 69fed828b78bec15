"""Working out the figures of a class's worksheets before its students ask. The variants are few."""

import functools
import itertools
import logging
import time
from contextlib import suppress

from eigenweb.classroom import classes
from eigenweb.classroom.marking import assignments
from eigenweb.classroom.worksheets import library
from eigenweb.classroom.worksheets.format import PLACEHOLDER, parse, parse_link
from eigenweb.errors import EigenwebError
from eigenweb.lab.access import SAMPLE
from eigenweb.lab.galleries import marks
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.stored_source import StoredSource, work_on
from eigenweb.lab.pages import chart_files
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.runtime.turns import BACKGROUND
from eigenweb.store import answers

_MOST_VARIANTS = 100  # of one step
_FEWEST_STUDENTS = 5  # fewer cannot keep each other waiting
_FIRST_PAGES = "eigenfaces", "evaluate", "match", "start"


def keep_warm(lab: Lab) -> None:
    """Runs until the lab closes, while nobody else is waiting."""
    done: set[tuple[str, str]] = set()
    work_on(lab, BACKGROUND, SAMPLE, object(), marks.of)
    while not lab.closed.wait(0.5):
        try:
            until = time.monotonic() + 3  # then the list may have changed
            for collection_id, link in (each for each in _wanted(lab) if each not in done):
                while lab.jobs.idle_seconds() < 0.1 and time.monotonic() < until:
                    time.sleep(0.05)
                done.add((collection_id, link))
                with suppress(EigenwebError):  # a slip, which the preview shows to the teacher
                    work_on(lab, BACKGROUND, collection_id, link, functools.partial(_warm, link))
                if time.monotonic() > until:
                    break
        except Exception:
            logging.getLogger(__name__).exception("Preparing a worksheet failed")


def _wanted(lab: Lab) -> list[tuple[str, str]]:
    """Each collection and link. The worksheet that somebody opened last comes first."""
    groups = [group for group in classes.every(lab) if not group.has_expired]
    groups = [group for group in groups if len(classes.students(lab, group)) >= _FEWEST_STUDENTS]
    opened, wanted = answers.last_opened(lab.db), [(SAMPLE, page) for page in _FIRST_PAGES]
    for worksheet in sorted(library.every(lab)[0], key=lambda each: -opened.get(each.id, 0)):
        terms = (assignments.of(lab, group.id, worksheet) for group in groups)
        collection_id = library.known_collection(lab, worksheet)
        if collection_id and any(each.mode != "hidden" and not each.is_closed for each in terms):
            wanted += [(collection_id, link) for link in _links(worksheet.id, worksheet.source)]
    return wanted


@functools.lru_cache(maxsize=32)
def _links(worksheet_id: str, text: str) -> list[str]:
    worksheet, links = parse(worksheet_id, text, worksheet_id), []
    for step in worksheet.steps:
        names = list({n for n, _ in PLACEHOLDER.findall(step.link)} & worksheet.variants.keys())
        every = itertools.product(*(worksheet.variants[name] for name in names))
        for values in itertools.islice(every, _MOST_VARIANTS):
            links.append(step.filled(dict(zip(names, values, strict=True))).link)
    return links


def _warm(link: str, source: StoredSource) -> None:
    page, params = parse_link(link)
    result = PAGES[page](source, params)
    for name in result.charts.keys() - {"map", "confusion"}:  # pages draw those two themselves
        chart_files.chart_file(source, result, name, "svg")
