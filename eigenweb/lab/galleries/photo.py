"""One photo: its page, and its pixels."""

from dataclasses import dataclass, field

from PIL import Image

from eigenweb.core.arrays import Bytes
from eigenweb.errors import NotFoundError
from eigenweb.framing.faces import find_faces
from eigenweb.framing.geometry import Box
from eigenweb.lab.access import Right
from eigenweb.lab.galleries import marks
from eigenweb.lab.laboratory import Lab
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.params import parse_box
from eigenweb.lab.results import NOT_IN_JSON
from eigenweb.store import derived as stored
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
    face: Bytes | None = field(metadata=NOT_IN_JSON)


def inspect(source: StoredSource, photo_id: int, rights: Right) -> PhotoView:
    photo = source.snapshot.photo(str(photo_id))
    finding = source.snapshot.framing == "find"
    boxes = _boxes(source, photo.id) if finding else []
    mark = marks.of(source).get(photo.id)
    box = parse_box(photo.crop) if photo.crop and finding else next(iter(boxes), None)
    face = next(iter(source.faces([photo])))[1]
    return PhotoView(
        *photo[:4],
        photo.width,
        photo.height,
        mark=mark.text if mark else None,
        may_crop=finding and may_crop(photo, source.job.owner, rights),
        by_hand=bool(photo.crop and finding),
        box=box,
        boxes=boxes,
        face=face if face.size else None,
    )


def picture(lab: Lab, collection: Collection, photo_id: int, *, thumbnail: bool = False) -> bytes:
    data = photos.picture(lab.db, stored_photo(lab, collection, photo_id).id, thumbnail=thumbnail)
    if data is None:
        raise NotFoundError("That photo was deleted a moment ago.")
    return data


def face_picture(lab: Lab, collection: Collection, photo_id: int) -> Image.Image:
    photo = stored_photo(lab, collection, photo_id)
    for row in stored.prepared(lab.db, collection.framing, [photo.id]):
        if row.data:
            return Image.frombytes("L", (row.width, row.height), row.data)
    raise NotFoundError(f"No face was found in {photo.name}.")


def stored_photo(lab: Lab, collection: Collection, photo_id: int) -> Photo:
    photo = photos.get(lab.db, collection.id, photo_id) if photo_id < 2**63 else None
    if photo is None:
        raise NotFoundError("There is no such photo here. It may have been deleted.")
    return photo


def may_crop(photo: Photo, owner: str | None, rights: Right) -> bool:
    return Right.EDIT in rights or (Right.ADD in rights and photo.student_id == owner)


@derived("Finding the face")
def _boxes(source: Source, photo_id: int) -> list[Box]:
    return find_faces(source.image(source.snapshot.by_id[photo_id]))
