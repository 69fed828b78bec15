"""A bench on files, for the CLI. It stores nothing."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from eigenweb.core.recipe import Size
from eigenweb.errors import BadInputError
from eigenweb.intake import images, reading
from eigenweb.intake import photos as incoming
from eigenweb.lab import arranging, cropping
from eigenweb.lab.bench import Bench, Progress
from eigenweb.lab.params import Params
from eigenweb.lab.queries import Query
from eigenweb.lab.roster import Faces, Roster
from eigenweb.store.photos import Photo

T = TypeVar("T")
ProgressBar = Callable[[str], AbstractContextManager[Progress]]

_KEPT_PIXELS = 256 * 256


class FileBench(Bench):
    def __init__(
        self, galleries: dict[str, Path], params: Params, progress_bar: ProgressBar
    ) -> None:
        """Read the path given for each gallery, as a new collection would take it."""
        self._progress_bar = progress_bar
        self._derived: dict[Hashable, Any] = {}
        self._pictures: list[Image.Image | bytes] = []
        self.name, self.skipped = galleries["training"].name, list[incoming.Skipped]()
        framing, placed = params.get("framing"), []
        for gallery, path in galleries.items():
            arrival = self._read(path, params.get("shape"))
            framing = framing or arrival.stated_framing
            found = arrival.placed(gallery)
            # With both paths given, the user has said which gallery each one is.
            placed += [p._replace(gallery=gallery) for p in found] if len(galleries) > 1 else found
        if len(galleries) == 1 and all(photo.gallery == "test" for photo in placed):
            placed = [photo._replace(gallery="training") for photo in placed]
        fresh, repeats = arranging.without_repeats(placed)
        framing = framing or arranging.framing_for(fresh, self._image)
        self._faces = self._frame(fresh, framing)
        self._pictures.clear()
        sizes = {each: Size(face.shape[1], face.shape[0]) for each, face in self._faces.items()}
        self.roster = Roster(fresh, sizes, framing, revision=0)
        self.skipped += repeats + [
            incoming.Skipped(
                photo.name, f"No face was found in {photo.name}; crop it, or use --framing as-is."
            )
            for photo in self.roster.faceless
        ]

    def derive(
        self, key: Hashable, title: str, compute: Callable[[Progress], T], *, save: bool = False
    ) -> T:
        if key is None or key not in self._derived:
            with self._progress_bar(title) as progress:
                self._derived[key] = compute(progress)
        value: T = self._derived[key]
        return value

    def stored_faces(self, photos: list[Photo]) -> Iterable[tuple[int, Faces]]:
        return ((photo.id, self._faces[photo.id]) for photo in photos)

    def query(self, params: Params) -> Query | None:
        if "query" not in params:
            return None
        path = Path(params["query"])
        images.check_bytes(path.stat().st_size, str(path))
        return Query(str(path), images.decode(path.read_bytes(), str(path)))

    def _read(self, path: Path, shape: str | None) -> arranging.Arrival:
        arrival = arranging.Arrival()
        with self._progress_bar(f"Reading {path.name}") as progress:
            for item in reading.read(reading.sources_at(path), shape, progress):
                if isinstance(item, incoming.Skipped):
                    arrival.skipped.append(item)
                    continue
                arrival.photos.append(arrival.note(item)._replace(id=len(self._pictures)))
                # Large photos wait for their framing compressed, or thousands would not fit.
                small = item.image.width * item.image.height <= _KEPT_PIXELS
                self._pictures.append(item.image if small else item.picture.stored())
        if not arrival.photos:
            raise BadInputError(
                arrival.skipped[0].reason
                if arrival.skipped
                else f"{path} holds no photos. Give a folder, an archive or a matrix of faces."
            )
        self.skipped += arrival.skipped
        return arrival

    def _image(self, photo: Photo) -> Image.Image:
        kept = self._pictures[photo.id]
        return images.open_stored(kept) if isinstance(kept, bytes) else kept

    def _frame(self, photos: list[Photo], framing: str) -> dict[int, Faces]:
        faces, framer = {}, cropping.Framer(photos, framing, self._image)
        with self._progress_bar("Preparing the faces") as progress:
            for done, photo in enumerate(photos):
                progress(done / len(photos))
                face = framer.face(photo)
                if face is not None:
                    faces[photo.id] = face
        return faces
