"""A class: opening it, sharing with it, and forgetting its students."""

import secrets
import time
from collections.abc import Callable

from eigenweb import settings
from eigenweb.errors import NotFoundError
from eigenweb.lab.access import SAMPLE, Visitor
from eigenweb.lab.galleries.collections import new_id
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.ordering import natural
from eigenweb.store import classes, collections, imports, photos
from eigenweb.store.classes import Class, Student
from eigenweb.store.collections import Collection

# Nothing that is misread from the back of a room: no 0, O, 1, I or L.
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def cookie_key(lab: Lab) -> str:
    return classes.secret(lab.db, "cookie key")


def open_class(lab: Lab, name: str, days: int) -> Class:
    group = Class(secrets.token_hex(12), name, new_code(6), True, time.time() + days * 86_400)
    title = f"{name}: class photos"[: settings.NAME_LENGTH]
    with lab.db.write():
        classes.add(lab.db, group)
        collections.add(lab.db, Collection(new_id(), title, "find", True, class_id=group.id))
    return group


def every(lab: Lab) -> list[Class]:
    return classes.every(lab.db)


def get(lab: Lab, class_id: str) -> Class:
    group = classes.find(lab.db, "id", class_id)
    if group is None:
        raise NotFoundError("There is no such class. It may have been ended.")
    return group


def students(lab: Lab, group: Class) -> list[Student]:
    """In the roster's order, and then by nickname."""
    listed = classes.students(lab.db, "class_id", group.id)
    return sorted(listed, key=lambda s: (not s.roster, natural("" if s.roster else s.nickname)))


def student(lab: Lab, group: Class, student_id: str) -> Student:
    for each in classes.students(lab.db, "id", student_id):
        if each.class_id == group.id:
            return each
    raise NotFoundError("There is no such student in this class.")


def collection_of(lab: Lab, group: Class) -> Collection:
    for each in collections.every(lab.db):
        if each.class_id == group.id:
            return each
    raise NotFoundError("That class was ended a moment ago.")


def set_joining(lab: Lab, group: Class, joining: bool) -> None:
    classes.set_joining(lab.db, group.id, joining)


def teachers_collections(lab: Lab) -> list[Collection]:
    listed = collections.every(lab.db)
    return [each for each in listed if not (each.student_id or each.class_id or each.id == SAMPLE)]


def shareable(lab: Lab, group: Class) -> list[tuple[Collection, bool, bool]]:
    """The teacher's collections, each with whether it is ticked, and whether the class sees it."""
    ticked = collections.shared_with(lab.db, group.id, by_hand=True)
    seen = collections.shared_with(lab.db, group.id)
    return [(each, each.id in ticked, each.id in seen) for each in teachers_collections(lab)]


def share(lab: Lab, group: Class, collection_ids: list[str]) -> None:
    allowed = {collection.id for collection in teachers_collections(lab)}
    if not allowed.issuperset(collection_ids):
        raise NotFoundError("One of those collections is not there to share.")
    collections.share(lab.db, group.id, set(collection_ids))


def withdraw(lab: Lab, visitor: Visitor, collection: Collection) -> None:
    """Take a student's photos out of the class collection, with all that was made from them."""
    lab.jobs.stop(lambda job: job.owner == visitor.id and job.scope == collection.id)
    lab.queries.forget(lambda query: query.owner == visitor.id)
    with lab.changing(collection.id):
        imports.erase(lab.db, collection.id, visitor.id)


def remove_student(lab: Lab, group: Class, leaving: Student) -> None:
    _erase(lab, group, [leaving], lambda: classes.delete_student(lab.db, leaving.id))


def wipe(lab: Lab, group: Class) -> None:
    _erase(lab, group, students(lab, group), lambda: classes.delete(lab.db, group.id))


def purge_expired(lab: Lab) -> None:
    """Past a class's date, its students' photos go. Their answers stay until it is wiped."""
    for group in every(lab):
        if group.has_expired:
            _purge(lab, group)


def _purge(lab: Lab, group: Class) -> None:
    holders = [s for s in students(lab, group) if photos.usage(lab.db, "student_id", s.id).photos]

    def delete() -> None:
        for each in collections.every(lab.db):
            if each.student_id in {holder.id for holder in holders}:
                collections.delete(lab.db, each.id)
        for holder in holders:
            imports.erase(lab.db, collection_of(lab, group).id, holder.id)

    if holders:
        _erase(lab, group, holders, delete)


def _erase(lab: Lab, group: Class, leaving: list[Student], delete: Callable[[], None]) -> None:
    ids, shared = {each.id for each in leaving}, collection_of(lab, group)
    private = [each for each in collections.every(lab.db) if each.student_id in ids]
    with lab.changing(shared.id):
        delete()
        lab.db.make_rewrite_due()
    for each in private:
        lab.forget(each.id)
    lab.jobs.stop(lambda job: job.owner in ids)
    lab.queries.forget(lambda query: query.owner in ids)
    lab.db.rewrite_if_due()


def new_code(length: int) -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(length))
