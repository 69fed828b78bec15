"""Files as a source, for the commands. It stores nothing."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PIL import Image

from eigenweb.core.arrays import Bytes
from eigenweb.core.parsing import Size
from eigenweb.errors import BadInputError
from eigenweb.intake import images, reader
from eigenweb.intake.photos import Answers, IncomingPhoto, Skipped
from eigenweb.lab import arrivals
from eigenweb.lab.held_queries import HeldQuery
from eigenweb.lab.models.likeness import pick_faces, sample_prior
from eigenweb.lab.models.snapshot import Snapshot
from eigenweb.lab.models.source import FRAMERS, Source
from eigenweb.lab.params import Params
from eigenweb.lab.uploads import Choices
from eigenweb.progress import Listener, reporting, steps
from eigenweb.store.photos import Photo
from eigenweb.threads import CORES, mapped, using

ProgressBar = Callable[[str], AbstractContextManager[Listener]]

_KEPT_PIXELS = 300_000_000  # Later photos wait for their framing compressed.


class FileSource(Source):
    def __init__(
        self, galleries: dict[str, Path], params: Params, progress_bar: ProgressBar
    ) -> None:
        """Read the path given for each gallery, as a new collection would take it."""
        self._progress_bar = progress_bar
        super().__init__()
        self._pixels = 0
        self._pictures: list[Image.Image | bytes] = []
        self.name, self._unread = galleries["training"].name, list[Skipped]()
        placed, exact, choices = [], set[int](), Choices.parse(params)
        self.arrivals: dict[str, arrivals.Arrival] = {}
        for gallery, path in galleries.items():
            arrival = self._read(path, choices.answers)
            found, exact = arrival.placed(replace(choices, gallery=gallery)), exact | arrival.exact
            self._unread += arrival.skipped
            if not found:
                raise BadInputError(
                    arrival.skipped[0].reason
                    if arrival.skipped
                    else f"{path} holds no photos. Give a folder, an archive or a matrix of faces."
                )
            self.arrivals[gallery] = arrival
            # With both paths given, the user has said which gallery each one is.
            placed += [p._replace(gallery=gallery) for p in found] if len(galleries) > 1 else found
        if len(galleries) == 1 and all(photo.gallery == "test" for photo in placed):
            placed = [photo._replace(gallery="training") for photo in placed]
        fresh, repeats = arrivals.without_repeats(placed, exact)
        self._unread += repeats
        self._photos = fresh
        self._framing = params.get("framing") or arrivals.framing_for(fresh, self.image)

    @cached_property
    def snapshot(self) -> Snapshot:  # type: ignore[override]
        """Not before it is needed: a method may have its own framer."""
        if self._framing == "find":  # It will be needed, and part of it can use only one core.
            threading.Thread(target=sample_prior).start()
        return self.reframed()

    @property
    def skipped(self) -> list[Skipped]:
        return self._unread + [
            Skipped(photo.name, f"No face was found in {photo.name}; crop it, or take it out.")
            for photo in self.snapshot.faceless
        ]

    def reframed(self) -> Snapshot:
        framer = FRAMERS[self.own_framer](self._photos, self._framing, self.image)
        found = mapped(framer.faces, self._photos, 1 if framer.slot == "as-is" else CORES)
        with self.working("Preparing the faces"):
            framed = {photo.id: next(found) for photo in steps(self._photos)}
        self._faces = {each: faces[0] for each, faces in framed.items() if faces}
        sizes = {each: Size(*face.shape[::-1]) for each, face in self._faces.items()}
        groups = {each: faces for each, faces in framed.items() if faces[1:]}
        usable = [photo for photo in self._photos if photo.id in sizes]
        picks = pick_faces(usable, groups, lambda photo: self._faces[photo.id]) if groups else {}
        return Snapshot(self._photos, sizes, picks, self._framing, revision=0)

    @contextmanager
    def working(self, title: str) -> Iterator[None]:
        with self._progress_bar(title) as listener, reporting(listener), using(CORES):
            yield

    def faces(self, photos: list[Photo]) -> Iterable[tuple[int, Bytes]]:
        return ((photo.id, self._faces[photo.id]) for photo in photos)

    def query(self, params: Params) -> HeldQuery | None:
        if "query" not in params:
            return None
        path = Path(params["query"])
        if not path.is_file():
            raise BadInputError(f"query is {path}, but there is no such file.")
        images.check_bytes(path.stat().st_size, str(path))
        return HeldQuery(str(path), images.decode(path.read_bytes(), str(path)))

    def _read(self, path: Path, answers: Answers) -> arrivals.Arrival:
        arrival = arrivals.Arrival()
        with self._progress_bar(f"Reading {path.name}") as progress:
            for item in reader.read(reader.files_at(path), answers, progress):
                if not isinstance(item, IncomingPhoto):
                    arrival.take(item)
                    continue
                arrival.photos.append(arrival.note(item)._replace(id=len(self._pictures)))
                self._pixels += item.image.width * item.image.height
                fits = self._pixels <= _KEPT_PIXELS
                self._pictures.append(item.image.convert("L") if fits else item.picture.stored())
        return arrival

    def image(self, photo: Photo) -> Image.Image:
        kept = self._pictures[photo.id]
        return images.open_stored(kept) if isinstance(kept, bytes) else kept
