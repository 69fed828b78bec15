"""Working out the figures of the open worksheets before students ask. The variants are few."""

import itertools
from contextlib import suppress
from functools import partial

from eigenweb.classroom import classes
from eigenweb.classroom.marking import assignments
from eigenweb.classroom.worksheets import library
from eigenweb.classroom.worksheets.format import PLACEHOLDER, Worksheet, parse_link
from eigenweb.errors import BadInputError, NotFoundError
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.pages import chart_files
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.runtime.jobs import Job
from eigenweb.runtime.scheduler import Service
from eigenweb.store.classes import Class

_FEWEST_STUDENTS = 5  # Fewer cannot keep each other waiting.
_MOST_VARIANTS = 100  # of one step


def start(lab: Lab, first: str = "") -> Job:
    """In the background, in place of any earlier run. The worksheet with the id `first` leads."""
    for job in lab.jobs.find(lambda job: job.owner is Service.WARMING):
        job.cancelled = True
    return lab.jobs.start(Service.WARMING, "", None, partial(_warm, lab, first))


def is_worthwhile(lab: Lab, group: Class) -> bool:
    return not group.has_expired and len(classes.students(lab, group)) >= _FEWEST_STUDENTS


def _warm(lab: Lab, first: str, job: Job) -> None:
    groups = [group for group in classes.every(lab) if is_worthwhile(lab, group)]
    for worksheet in sorted(library.every(lab)[0], key=lambda each: each.id != first):
        terms = (assignments.of(lab, group.id, worksheet) for group in groups)
        if any(each.mode != "hidden" and not each.is_closed for each in terms):
            for link in _links(worksheet):
                while lab.jobs.find(lambda other: other is not job):
                    job.rest(0.1)
                with suppress(BadInputError, NotFoundError):  # a slip, which Preview shows
                    _draw(StoredSource(lab, library.collection_of(lab, worksheet), job), link)


def _links(worksheet: Worksheet) -> list[str]:
    links = []
    for step in worksheet.steps:
        names = list({n for n, _ in PLACEHOLDER.findall(step.link)} & worksheet.variants.keys())
        every = itertools.product(*(worksheet.variants[name] for name in names))
        for values in itertools.islice(every, _MOST_VARIANTS):
            links.append(step.filled(dict(zip(names, values, strict=True))).link)
    return links


def _draw(source: StoredSource, link: str) -> None:
    page, params = parse_link(link)
    result = PAGES[page](source, params)
    for name in result.charts.keys() - {"map", "confusion"}:  # pages draw those two themselves
        chart_files.chart_file(source, result, name, "svg")
