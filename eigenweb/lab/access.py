"""Who may do what with a collection. The web layer asks this once for every request."""

import enum
from dataclasses import dataclass

from eigenweb.errors import ForbiddenError, NotFoundError
from eigenweb.lab.laboratory import Lab
from eigenweb.store import collections
from eigenweb.store.classes import Class, Student
from eigenweb.store.collections import Collection

SAMPLE = "sample"


class Right(enum.Flag):
    NONE = 0
    SEE = enum.auto()
    TAKE = enum.auto()  # copy or download its photos or a model
    ADD = enum.auto()
    REMOVE = enum.auto()  # delete anyone's photos
    EDIT = enum.auto()
    ALL = SEE | TAKE | ADD | REMOVE | EDIT


@dataclass(frozen=True)
class Visitor:
    """A student, or else the teacher: without a classroom, whoever sits at this computer."""

    student: Student | None = None
    group: Class | None = None

    @property
    def id(self) -> str | None:
        return self.student.id if self.student else None


def rights(lab: Lab, visitor: Visitor, collection: Collection) -> Right:
    student = visitor.student
    if collection.id == SAMPLE:
        return Right.SEE | Right.TAKE
    if collection.student_id:
        return Right.ALL if collection.student_id == visitor.id else Right.NONE
    if collection.class_id and student:
        return Right.SEE | Right.ADD if collection.class_id == student.class_id else Right.NONE
    if collection.class_id:
        # Without a classroom nobody signs in, so nobody is known to be the teacher.
        return Right.SEE | Right.REMOVE if lab.classroom else Right.NONE
    if student:
        shared = collection.id in collections.shared_with(lab.db, student.class_id)
        return Right.SEE | Right.TAKE if shared else Right.NONE
    return Right.ALL


def open_collection(
    lab: Lab, visitor: Visitor, collection_id: str, needed: Right
) -> tuple[Collection, Right]:
    """The collection and all the visitor's rights in it, if those include one that is needed."""
    collection = collections.get(lab.db, collection_id)
    held = rights(lab, visitor, collection) if collection else Right.NONE
    if collection is None or not held:
        raise NotFoundError("There is no such collection. It may have been deleted.")
    if not held & needed:
        raise ForbiddenError(
            "A class collection holds classmates' faces, so only its students add to it, and "
            "nobody may copy, download or relabel it."
            if collection.class_id
            else f"{collection.name} is read-only. Make your own copy to change it."
        )
    return collection, held
