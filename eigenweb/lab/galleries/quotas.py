"""How much a collection, and a student, may hold."""

from eigenweb import settings
from eigenweb.errors import ForbiddenError, TooLargeError
from eigenweb.lab.access import Visitor
from eigenweb.lab.laboratory import Lab
from eigenweb.store import photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo


def upload_bytes(visitor: Visitor) -> int:
    return settings.STUDENT_BYTES if visitor.student else settings.UPLOAD_BYTES


def check_collection(visitor: Visitor, collection: Collection, held: list[Photo]) -> None:
    if len(held) > settings.PHOTOS_PER_COLLECTION:
        raise TooLargeError(
            f"That would make {len(held):,} photos, and a collection holds at most "
            f"{settings.PHOTOS_PER_COLLECTION:,}. Add fewer, or start another collection."
        )
    theirs = sum(photo.student_id == visitor.id for photo in held)
    if collection.class_id and theirs > settings.STUDENT_CLASS_PHOTOS:
        raise TooLargeError(
            f"The class collection takes at most {settings.STUDENT_CLASS_PHOTOS} photos from "
            "each student. Add fewer, or withdraw yours first."
        )


def check_student(lab: Lab, visitor: Visitor, more_photos: int, more_bytes: int) -> None:
    if not visitor.student or not visitor.group:
        return
    if visitor.group.has_expired:
        raise ForbiddenError("This class's term for photos has ended. The sample still works.")
    held = photos.usage(lab.db, "student_id", visitor.student.id)
    if (
        held.photos + more_photos > settings.STUDENT_PHOTOS
        or held.bytes + more_bytes > settings.STUDENT_BYTES
    ):
        raise TooLargeError(
            f"A student may keep {settings.STUDENT_PHOTOS:,} photos and "
            f"{settings.STUDENT_BYTES // settings.MB} MB. Delete some, or add fewer."
        )
