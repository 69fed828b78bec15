"""One photo: its page, and its pixels."""

from dataclasses import dataclass, field

from eigenweb.core.arrays import Bytes
from eigenweb.errors import NotFoundError
from eigenweb.framing.faces import find_faces
from eigenweb.framing.geometry import Box, cut_face
from eigenweb.lab.access import Right
from eigenweb.lab.galleries import marks
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.params import parse_box
from eigenweb.lab.results import NOT_IN_JSON
from eigenweb.store import photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo


@dataclass(frozen=True)
class PhotoView:
    id: int
    name: str
    person: str | None
    gallery: str
    width: int
    height: int
    mark: str | None
    may_crop: bool
    by_hand: bool
    box: Box | None
    boxes: list[Box]
    faces: list[Bytes] = field(metadata=NOT_IN_JSON)  # in the boxes
    face: Bytes | None = field(metadata=NOT_IN_JSON)


def inspect(source: StoredSource, photo_id: int, rights: Right) -> PhotoView:
    photo, snapshot = source.snapshot.photo(str(photo_id)), source.snapshot
    box, boxes, faces, is_ordinary = None, [], [], source.framer.is_ordinary(photo.size)
    if is_ordinary:
        with source.working("Finding the face"):
            image = source.image(photo)
            box = parse_box(photo.crop) if photo.crop else None
            if not box and (found := find_faces(image)):
                box = found[snapshot.picks[photo.id].number if photo.id in snapshot.picks else 0]
            boxes = find_faces(image, background=True)
            if snapshot.framing == "as-is":
                frame = source.framer.gallery.frame
                box = box if photo.crop or not box else box.place(frame).rounded()
                boxes = [each.place(frame).rounded() for each in boxes]
            faces = [cut_face(image, each) for each in boxes]
    mark, pick = marks.of(source).get(photo.id), snapshot.picks.get(photo.id)
    face = pick.face if pick else None
    if not pick and photo not in snapshot.faceless:
        ((_, face),) = source.faces([photo])
    return PhotoView(
        *photo[:4],
        *photo.size,
        mark=mark.text if mark else None,
        may_crop=is_ordinary and may_crop(photo, source.job.student_id, rights),
        by_hand=bool(photo.crop) and is_ordinary,
        box=box,
        boxes=boxes,
        faces=faces,
        face=face,
    )


def picture(lab: Lab, collection: Collection, photo_id: int, *, thumbnail: bool = False) -> bytes:
    data = photos.picture(lab.db, stored_photo(lab, collection, photo_id).id, thumbnail=thumbnail)
    if data is None:
        raise NotFoundError("That photo was deleted a moment ago.")
    return data


def stored_photo(lab: Lab, collection: Collection, photo_id: int) -> Photo:
    photo = photos.get(lab.db, collection.id, photo_id) if photo_id < 2**63 else None
    if photo is None:
        raise NotFoundError("There is no such photo here. It may have been deleted.")
    return photo


def may_crop(photo: Photo, owner: str | None, rights: Right) -> bool:
    return Right.EDIT in rights or (Right.ADD in rights and photo.student_id == owner)
