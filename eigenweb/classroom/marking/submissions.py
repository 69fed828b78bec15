"""A sheet as its student, or the teacher, may see it."""

from dataclasses import dataclass, field

from eigenweb.classroom import roster
from eigenweb.classroom.marking import assignments, sheets
from eigenweb.classroom.marking.automatic import Troubles
from eigenweb.classroom.worksheets import comparing
from eigenweb.classroom.worksheets.format import Step, Worksheet
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.results import NOT_IN_JSON
from eigenweb.store import photos
from eigenweb.store.answers import Answer
from eigenweb.store.classes import Student

_OWN_PHOTOS = 12


@dataclass(frozen=True)
class Marked:
    step: Step
    answer: str
    right: bool | None  # None for sentences, for no answer, and while a mark is held back
    remark: str | None
    points: float | None  # None until it is marked
    comment: str
    tries: int
    is_waiting: bool = field(metadata=NOT_IN_JSON)  # for its automatic mark
    given_points: float | None = field(metadata=NOT_IN_JSON)  # by the teacher
    checksum: str = field(metadata=NOT_IN_JSON)
    has_changed: bool = field(metadata=NOT_IN_JSON)  # since the teacher gave those points

    @property
    def is_unmarked(self) -> bool:
        return self.has_changed or (bool(self.answer) and self.points is None)


@dataclass(frozen=True)
class Submission:
    """One student's work on one worksheet."""

    id: str
    title: str
    summary: str
    nickname: str | None
    name: str | None  # from the roster, or else the nickname
    student_id: str | None
    handed_in: float | None
    mode: str
    closes: float | None
    closed: bool
    returned: bool
    steps: list[Marked]
    answered: int
    right: int
    numbers: int  # the steps that are marked automatically
    points: float
    possible: float
    unmarked: int


def of(
    lab: Lab,
    worksheet: Worksheet,
    student: Student | None,
    troubles: Troubles,
    *,
    for_teacher: bool = False,
) -> Submission:
    owner = student.id if student else None
    terms = assignments.of(lab, student.class_id if student else None, worksheet)
    sheet, marked = sheets.get(lab, owner, worksheet), []
    for step in sheets.steps_of(worksheet, sheet):
        given, is_shown = sheet.answer(step.id), True
        if not (for_teacher or terms.returned):
            given = given._replace(points=None, comment="")
            is_shown = terms.mode == "practice" or bool(step.check)
        marked.append(_marked(step, given, troubles.get((owner, step.id)), is_shown))
    return Submission(
        id=worksheet.id,
        title=worksheet.title,
        summary=worksheet.summary,
        nickname=student.nickname if student else None,
        name=roster.name_of(student) if student else None,
        student_id=owner,
        handed_in=sheet.handed_in,
        mode=terms.mode,
        closes=terms.closes,
        closed=terms.is_closed,
        returned=terms.returned,
        steps=marked,
        answered=sum(bool(each.answer) for each in marked),
        right=sum(bool(each.right) for each in marked),
        numbers=sum(each.step.is_automatic for each in marked),
        points=round(sum(each.points or 0 for each in marked), 6),
        possible=round(sum(each.step.points for each in marked), 6),
        unmarked=sum(each.is_unmarked for each in marked),
    )


def own_photos(lab: Lab, collection_ids: list[str]) -> list[bytes]:
    """A few thumbnails from someone's own collections, for a report in which they chose them."""
    listed = [photo for each in collection_ids for photo in photos.of_collection(lab.db, each)]
    thumbnails = (photos.picture(lab.db, each.id, thumbnail=True) for each in listed[-_OWN_PHOTOS:])
    return [data for data in thumbnails if data]


def earned(step: Step, given: Answer) -> float | None:
    """The teacher's points, or else the automatic ones. None until it is marked."""
    if given.points is not None:
        return min(given.points, step.points)
    if step.is_automatic and given.correct is not None:
        return step.points * given.correct
    return 0 if given.text and not step.points else None


def _marked(step: Step, given: Answer, trouble: str | None, is_shown: bool) -> Marked:
    given = given._replace(correct=given.correct if is_shown and step.is_automatic else None)
    if given.text and step.is_numeric and not step.choices and not comparing.readings(given.text):
        trouble = "Type one number, such as 12.5."
    is_due = bool(given.text and step.is_automatic and is_shown and not trouble)
    return Marked(
        step=step,
        answer=given.text,
        right=given.correct,
        remark=trouble,
        points=earned(step, given),
        comment=given.comment,
        tries=given.tries,
        is_waiting=is_due and given.correct is None,
        given_points=given.points,
        checksum=given.checksum,
        has_changed=given.points is not None and given.seen != given.checksum,
    )
