"""Looking through a collection's galleries."""

import itertools
from dataclasses import dataclass

from eigenweb.errors import BadInputError
from eigenweb.figures import pictures
from eigenweb.lab.arrivals import spelling
from eigenweb.lab.galleries import marks
from eigenweb.lab.galleries.marks import Mark
from eigenweb.lab.models.snapshot import GALLERIES
from eigenweb.lab.models.stored_faces import ChangedError
from eigenweb.lab.models.stored_source import StoredSource
from eigenweb.lab.params import Params
from eigenweb.store import imports, photos
from eigenweb.store.photos import Photo

PHOTOS_A_PAGE = 60


@dataclass(frozen=True)
class Tile:
    id: int
    name: str
    mark: str | None
    mark_kind: str | None
    picture: bytes  # in the page, because a request for each would be sixty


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
    doubtful: int  # photos whose face or person the user should check
    marked: int
    mine: int
    last_import: str | None
    gallery: str
    found: int
    page: int
    pages: int
    groups: list[Group]


def browse(source: StoredSource, params: Params) -> Galleries:
    snapshot, marked = source.snapshot, marks.of(source)
    found = _search(source, params)
    page, pages, shown = params.page(len(found), PHOTOS_A_PAGE)
    tiles = _pictures(source, found[shown], params.choice("show", "photos", "faces") == "faces")
    training = sum(photo.gallery == "training" for photo in snapshot.photos)
    return Galleries(
        id=source.collection.id,
        name=source.name,
        framing=snapshot.framing,
        revision=snapshot.revision,
        training={"count": training},
        test={"count": len(snapshot.photos) - training},
        people=list(dict.fromkeys(p.person for p in snapshot.photos if p.person)),
        faceless=len(snapshot.faceless),
        copies=sum(mark.kind == "copy" for mark in marked.values()),
        doubtful=sum(mark.kind in ("misfiled", "several faces") for mark in marked.values()),
        marked=len(marked),
        mine=sum(photo.student_id == source.job.student_id for photo in snapshot.photos),
        last_import=imports.latest(source.lab.db, source.collection.id, source.job.student_id),
        gallery=params.choice("gallery", *GALLERIES, "marked"),
        found=len(found),
        page=page,
        pages=pages,
        groups=[
            Group(person, [_tile(photo, marked.get(photo.id), tiles[photo.id]) for photo in theirs])
            for person, theirs in itertools.groupby(found[shown], lambda photo: photo.person)
        ],
    )


def selection(source: StoredSource, params: Params, ticked: list[str]) -> list[Photo]:
    """The ticked photos, or with `all` every photo that the search finds, on any page."""
    if "all" in params:
        # Photos that arrive while the user is being asked are not among those that they meant.
        newest = params.count("newest", 10**17, 0, 10**17)
        chosen = [photo for photo in _search(source, params) if photo.id <= newest]
    else:
        chosen = [source.snapshot.photo(each) for each in dict.fromkeys(ticked)]
    if not chosen:
        raise BadInputError("No photo is selected. Tick one or more, then try again.")
    return chosen


def _search(source: StoredSource, params: Params) -> list[Photo]:
    """A person's whole name finds only that person. Other words are sought in names and paths."""
    gallery, marked = params.choice("gallery", *GALLERIES, "marked"), marks.of(source)
    listed, typed = source.snapshot.photos, params.label("q") or ""
    person = spelling(listed)(typed)
    found = [photo for photo in listed if photo.person == person] or [
        photo
        for photo in listed
        if all(
            w in f"{photo.person or 'unlabelled'} {photo.name}".casefold()
            for w in typed.casefold().split()
        )
    ]
    return [p for p in found if (p.id in marked if gallery == "marked" else p.gallery == gallery)]


def _pictures(source: StoredSource, shown: list[Photo], as_faces: bool) -> dict[int, bytes]:
    """A photo with several faces shows the one that was taken."""
    snapshot = source.snapshot
    found = photos.thumbnails(source.lab.db, [photo.id for photo in shown])
    if len(found) < len(shown):
        raise ChangedError
    faces = dict(source.faces([photo for photo in shown if as_faces and photo.id in snapshot.rows]))
    faces |= {p.id: snapshot.picks[p.id].face for p in shown if p.id in snapshot.picks}
    return found | {each: pictures.jpeg(pictures.grey(face)) for each, face in faces.items()}


def _tile(photo: Photo, mark: Mark | None, picture: bytes) -> Tile:
    kind, text = mark or (None, None)
    return Tile(photo.id, photo.name, text, kind, picture)
