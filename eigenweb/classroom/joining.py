"""Getting into a class, by its code, a personal code or a return code, and getting out."""

import hashlib
import re

from eigenweb import settings
from eigenweb.classroom.classes import new_code
from eigenweb.errors import BadInputError, ForbiddenError
from eigenweb.lab.access import Visitor
from eigenweb.lab.galleries.collections import new_id
from eigenweb.lab.laboratory import Lab
from eigenweb.store import classes, photos
from eigenweb.store.classes import Class, Student

PERSONAL_CODE_LENGTH = 10
_NICKNAME_LENGTH = 40


class WrongCodeError(BadInputError):
    def __init__(self) -> None:
        super().__init__("No open class has that code. Check it against the teacher's screen.")


def by_invitation(lab: Lab, invitation: str) -> Class:
    """The QR code carries the class's id, which is too long to guess."""
    group = classes.find(lab.db, "id", invitation)
    if group is None:
        raise WrongCodeError
    return group


def has_roster(lab: Lab, group: Class) -> bool:
    return any(each.roster for each in classes.students(lab.db, "class_id", group.id))


def count_present(lab: Lab, group: Class) -> int:
    return len(classes.present(lab.db, group.id))


def token_for(browser: str, invited: Class | None, code: str, nickname: str | None) -> str:
    """The same request gives the same token, so the second tap of two finds the first's student."""
    return _hash(ascii((browser, invited and invited.id, code, nickname)))


def enter(lab: Lab, browser: str, invited: Class | None, code: str, nickname: str | None) -> str:
    """Sign a student in, and return the token. `browser` is a secret that only it holds."""
    token = token_for(browser, invited, code, nickname)
    with lab.db.write():
        if not classes.signed_in(lab.db, _hash(token)):
            student = _admitted(lab, invited, _plain(code), nickname)
            classes.keep_student(lab.db, student)
            classes.sign_in(lab.db, _hash(token), student.id)
    return token


def is_own(visitor: Visitor, invited: Class | None, code: str, nickname: str | None) -> bool:
    """Whether a join form names the student who is signed in already."""
    student, group = visitor.student, visitor.group
    if not student or not group:
        return False
    is_their_class = invited == group or _plain(code) == group.code
    return _plain(code) == student.personal_code or (
        is_their_class and nickname in (None, student.nickname)
    )


def signed_in(lab: Lab, token: str) -> Visitor | None:
    found = classes.signed_in(lab.db, _hash(token))
    return Visitor(*found) if found else None


def sign_out(lab: Lab, token: str) -> None:
    classes.sign_out(lab.db, "token_hash", _hash(token))


def restore(lab: Lab, lost: Student) -> str:
    """A new way in: a personal code, which ends the old sign-ins now, or else a return code."""
    with lab.db.write():
        if lost.roster:
            classes.sign_out(lab.db, "student_id", lost.id)
            lost = lost._replace(personal_code=(code := new_code(PERSONAL_CODE_LENGTH)))
        else:
            lost = lost._replace(return_code=(code := new_code(8)))
        classes.keep_student(lab.db, lost)
    return code


def _admitted(lab: Lab, invited: Class | None, code: str, nickname: str | None) -> Student:
    if known := _holder(lab, code):
        return _named(lab, known, nickname) if known.roster and nickname else known
    group = classes.find(lab.db, "code", code) if code else invited
    if group is None:
        raise WrongCodeError
    if known := _holder(lab, _plain(nickname or "")):  # a code in the wrong box
        return known
    if has_roster(lab, group):
        raise ForbiddenError("This class has a roster. Type the personal code from your teacher.")
    if not group.joining:
        raise ForbiddenError("This class is closed to new students. Ask the teacher to open it.")
    if len(classes.students(lab.db, "class_id", group.id)) >= settings.CLASS_STUDENTS:
        raise ForbiddenError(f"This class is full: it takes {settings.CLASS_STUDENTS}.")
    return _named(lab, Student(new_id(), group.id, "", new_id()), nickname)


def _holder(lab: Lab, code: str) -> Student | None:
    """The student whose own code this is. A return code works once, and ends older sign-ins."""
    for student in classes.students(lab.db, "return_code", code):
        classes.sign_out(lab.db, "student_id", student.id)
        return student._replace(return_code=None)
    return next((s for s in classes.students(lab.db, "personal_code", code) if s.roster), None)


def _named(lab: Lab, student: Student, nickname: str | None) -> Student:
    if not nickname or len(nickname) > _NICKNAME_LENGTH:
        raise BadInputError(f"Choose a nickname of 1 to {_NICKNAME_LENGTH} characters.")
    if photos.usage(lab.db, "student_id", student.id).photos:
        return student  # their class photos are under the nickname that they have
    for other in classes.students(lab.db, "class_id", student.class_id):
        if other.id != student.id and other.nickname.casefold() == nickname.casefold():
            raise BadInputError(
                f"“{nickname}” is taken. Choose another nickname; if it is yours, ask the "
                "teacher for a return code."
            )
    return student._replace(nickname=nickname)


def _plain(code: str) -> str:
    return re.sub(r"[\s-]", "", code).upper()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
