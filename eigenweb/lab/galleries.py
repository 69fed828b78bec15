"""Looking through a collection's galleries, and changing their photos."""

import itertools
import math
from dataclasses import dataclass, field

from PIL import Image

from eigenweb import settings
from eigenweb.errors import BadInputError, ForbiddenError, NotFoundError
from eigenweb.intake import framing, images
from eigenweb.lab import arranging, cropping
from eigenweb.lab.access import Right, Visitor
from eigenweb.lab.laboratory import Lab, StoredBench
from eigenweb.lab.params import Params
from eigenweb.lab.roster import GALLERIES, Faces, natural
from eigenweb.store import derived, imports, photos
from eigenweb.store.collections import Collection
from eigenweb.store.photos import Photo

PHOTOS_A_PAGE = 60
_NO_FACE = "No face found"


@dataclass(frozen=True)
class Tile:
    id: int
    name: str
    mark: str | None


@dataclass(frozen=True)
class Group:
    person: str | None
    photos: list[Tile]


@dataclass(frozen=True)
class Galleries:
    id: str
    name: str
    framing: str
    revision: int
    training: dict[str, int]
    test: dict[str, int]
    people: list[str]
    faceless: int
    copies: int
    marked: int
    mine: int
    last_import: str | None
    gallery: str
    found: int
    page: int
    pages: int
    groups: list[Group]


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
    box: framing.Box | None
    boxes: list[framing.Box]
    face: Faces | None = field(repr=False)


def browse(bench: StoredBench, params: Params) -> Galleries:
    roster, marks = bench.current_roster, _marks(bench)
    found = _search(bench, params)
    pages = max(1, math.ceil(len(found) / PHOTOS_A_PAGE))
    page = min(params.count("page", 1, 1, settings.PHOTOS_PER_COLLECTION), pages)
    shown = found[(page - 1) * PHOTOS_A_PAGE : page * PHOTOS_A_PAGE]
    training = sum(photo.gallery == "training" for photo in roster.photos)
    return Galleries(
        id=bench.collection.id,
        name=bench.name,
        framing=roster.framing,
        revision=roster.revision,
        training={"count": training},
        test={"count": len(roster.photos) - training},
        people=list(dict.fromkeys(p.person for p in roster.photos if p.person)),
        faceless=len(roster.faceless),
        copies=sum(mark.startswith("Also") for mark in marks.values()),
        marked=len(marks),
        mine=sum(photo.student_id == bench.job.owner for photo in roster.photos),
        last_import=imports.latest(bench.lab.db, bench.collection.id, bench.job.owner),
        gallery=params.choice("gallery", *GALLERIES, "marked"),
        found=len(found),
        page=page,
        pages=pages,
        groups=[
            Group(person, [Tile(photo.id, photo.name, marks.get(photo.id)) for photo in theirs])
            for person, theirs in itertools.groupby(shown, lambda photo: photo.person)
        ],
    )


def selection(bench: StoredBench, params: Params, ticked: list[str]) -> list[Photo]:
    """The ticked photos, or with `all` every photo that the search finds, on any page."""
    if "all" in params:
        # Photos that arrive while the user is being asked are not among those that they meant.
        newest = params.count("newest", 10**17, 0, 10**17)
        chosen = [photo for photo in _search(bench, params) if photo.id <= newest]
    else:
        chosen = [bench.current_roster.photo(each) for each in dict.fromkeys(ticked)]
    if not chosen:
        raise BadInputError("No photo is selected. Tick one or more, then try again.")
    return chosen


def edit(lab: Lab, collection: Collection, chosen: list[Photo], params: Params) -> None:
    action = params.choice("action", "person", "training", "test", "every", "delete")
    with lab.changing(collection.id):
        if action == "delete":
            photos.delete(lab.db, [photo.id for photo in chosen])
        elif action == "person":
            photos.change(lab.db, "person", {p.id: params.label("person") for p in chosen})
        elif action == "every":
            photos.change(lab.db, "person", _in_runs(lab, collection, chosen, params))
        else:
            photos.change(lab.db, "gallery", {photo.id: action for photo in chosen})


def has_person(lab: Lab, collection: Collection, person: str) -> bool:
    return any(photo.person == person for photo in photos.of_collection(lab.db, collection.id))


def rename_person(lab: Lab, collection: Collection, old: str, new: str) -> None:
    """Giving someone another person's name merges the two."""
    with lab.changing(collection.id):
        theirs = [p for p in photos.of_collection(lab.db, collection.id) if p.person == old]
        if not theirs:
            raise NotFoundError(f"Nobody here is called “{old[:80]}”.")
        photos.change(lab.db, "person", {photo.id: new for photo in theirs})


def set_galleries(lab: Lab, collection: Collection, galleries: dict[int, str | None]) -> None:
    with lab.changing(collection.id):
        photos.change(lab.db, "gallery", galleries)


def inspect(bench: StoredBench, photo_id: int, rights: Right) -> PhotoView:
    photo = bench.current_roster.photo(str(photo_id))
    finding = bench.current_roster.framing == "find"
    boxes = []
    if finding:
        image = image_of(bench.lab, bench.collection, photo.id)
        boxes = bench.derive(
            ("boxes", photo.id), "Finding the face", lambda _: framing.find_faces(image)
        )
    box = cropping.parse_box(photo.crop) if photo.crop and finding else next(iter(boxes), None)
    face = next(iter(bench.stored_faces([photo])))[1]
    return PhotoView(
        *photo[:4],
        photo.width,
        photo.height,
        mark=_marks(bench).get(photo.id),
        may_crop=finding and _may_crop(photo, bench.job.owner, rights),
        by_hand=bool(photo.crop and finding),
        box=box,
        boxes=boxes,
        face=face if face.size else None,
    )


def crop(
    lab: Lab,
    visitor: Visitor,
    collection: Collection,
    rights: Right,
    photo_id: int,
    box: framing.Box | None,
) -> None:
    """Set a photo's crop by hand, or with None leave it to the detector again."""
    if not _may_crop(_photo(lab, collection, photo_id), visitor.id, rights):
        raise ForbiddenError("Only the person who added a photo may crop it.")
    with lab.changing(collection.id):
        photos.change(lab.db, "crop", {photo_id: cropping.box_text(box) if box else None})


def picture(lab: Lab, collection: Collection, photo_id: int, *, thumbnail: bool = False) -> bytes:
    data = photos.picture(lab.db, _photo(lab, collection, photo_id).id, thumbnail=thumbnail)
    if data is None:
        raise NotFoundError("That photo was deleted a moment ago.")
    return data


def image_of(lab: Lab, collection: Collection, photo_id: int) -> Image.Image:
    return images.open_stored(picture(lab, collection, photo_id))


def face_picture(lab: Lab, collection: Collection, photo_id: int) -> Image.Image:
    photo = _photo(lab, collection, photo_id)
    for row in derived.prepared(lab.db, collection.framing, [photo.id]):
        if row.data:
            return Image.frombytes("L", (row.width, row.height), row.data)
    raise NotFoundError(f"No face was found in {photo.name}.")


def _photo(lab: Lab, collection: Collection, photo_id: int) -> Photo:
    photo = photos.get(lab.db, collection.id, photo_id) if photo_id < 2**63 else None
    if photo is None:
        raise NotFoundError("There is no such photo here. It may have been deleted.")
    return photo


def _may_crop(photo: Photo, owner: str | None, rights: Right) -> bool:
    return Right.EDIT in rights or (Right.ADD in rights and photo.student_id == owner)


def _marks(bench: StoredBench) -> dict[int, str]:
    roster = bench.current_roster

    def find() -> dict[int, str]:
        # Photos whose faces are found may have any size.
        check = arranging.doubts if roster.framing == "as-is" else arranging.twins
        return check(roster.photos) | {photo.id: _NO_FACE for photo in roster.faceless}

    return bench.lab.cache.get(bench.scope, ("marks", roster.revision), bench.job, find)


def _search(bench: StoredBench, params: Params) -> list[Photo]:
    gallery = params.choice("gallery", *GALLERIES, "marked")
    marks, words = _marks(bench), (params.label("q") or "").casefold().split()
    return [
        photo
        for photo in bench.current_roster.photos
        if (photo.id in marks if gallery == "marked" else photo.gallery == gallery)
        and all(word in f"{photo.person or 'unlabelled'} {photo.name}".casefold() for word in words)
    ]


def _in_runs(
    lab: Lab, collection: Collection, chosen: list[Photo], params: Params
) -> dict[int, str | None]:
    """Every N photos in a row are one person, numbered past the gallery's other people."""
    if "every" not in params:
        raise BadInputError("Type how many photos in a row are one person, then try again.")
    length = params.count("every", 1, 1, settings.PHOTOS_PER_COLLECTION)
    ids, galleries = {p.id for p in chosen}, {p.gallery for p in chosen}
    others = photos.of_collection(lab.db, collection.id)
    taken = {p.person for p in others if p.id not in ids and p.gallery in galleries}
    names = (name for n in itertools.count(1) if (name := f"Person {n}") not in taken)
    ordered = sorted(chosen, key=lambda photo: natural(photo.name))
    return {
        photo.id: name
        for start, name in zip(range(0, len(ordered), length), names, strict=False)
        for photo in ordered[start : start + length]
    }
