"""Files as a source, for the commands. It stores nothing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from PIL import Image

from eigenweb.core.arrays import Bytes
from eigenweb.core.recipe import Size
from eigenweb.errors import BadInputError
from eigenweb.intake import images, reader
from eigenweb.intake.photos import Skipped
from eigenweb.lab import arrivals
from eigenweb.lab.held_queries import HeldQuery
from eigenweb.lab.models.framer import Framer
from eigenweb.lab.models.snapshot import Snapshot
from eigenweb.lab.models.source import Source
from eigenweb.lab.params import Params
from eigenweb.progress import Listener, reporting, steps
from eigenweb.store.photos import Photo

ProgressBar = Callable[[str], AbstractContextManager[Listener]]

_KEPT_PIXELS = 256 * 256


class FileSource(Source):
    def __init__(
        self, galleries: dict[str, Path], params: Params, progress_bar: ProgressBar
    ) -> None:
        """Read the path given for each gallery, as a new collection would take it."""
        self._progress_bar = progress_bar
        super().__init__()
        self._pictures: list[Image.Image | bytes] = []
        self.name, self.skipped = galleries["training"].name, list[Skipped]()
        framing, placed = params.get("framing"), []
        for gallery, path in galleries.items():
            arrival = self._read(path, params.get("shape"))
            framing = framing or arrival.stated_framing
            found = arrival.placed(gallery)
            # With both paths given, the user has said which gallery each one is.
            placed += [p._replace(gallery=gallery) for p in found] if len(galleries) > 1 else found
        if len(galleries) == 1 and all(photo.gallery == "test" for photo in placed):
            placed = [photo._replace(gallery="training") for photo in placed]
        fresh, repeats = arrivals.without_repeats(placed)
        framing = framing or arrivals.framing_for(fresh, self.image)
        self._faces = self._frame(fresh, framing)
        sizes = {each: Size(face.shape[1], face.shape[0]) for each, face in self._faces.items()}
        self.snapshot = Snapshot(fresh, sizes, framing, revision=0)
        self.skipped += repeats + [
            Skipped(
                photo.name, f"No face was found in {photo.name}; crop it, or use --framing as-is."
            )
            for photo in self.snapshot.faceless
        ]

    @contextmanager
    def working(self, title: str) -> Iterator[None]:
        with self._progress_bar(title) as listener, reporting(listener):
            yield

    def faces(self, photos: list[Photo]) -> Iterable[tuple[int, Bytes]]:
        return ((photo.id, self._faces[photo.id]) for photo in photos)

    def query(self, params: Params) -> HeldQuery | None:
        if "query" not in params:
            return None
        path = Path(params["query"])
        images.check_bytes(path.stat().st_size, str(path))
        return HeldQuery(str(path), images.decode(path.read_bytes(), str(path)))

    def _read(self, path: Path, shape: str | None) -> arrivals.Arrival:
        arrival = arrivals.Arrival()
        with self._progress_bar(f"Reading {path.name}") as progress:
            for item in reader.read(reader.files_at(path), shape, progress):
                if isinstance(item, Skipped):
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

    def image(self, photo: Photo) -> Image.Image:
        kept = self._pictures[photo.id]
        return images.open_stored(kept) if isinstance(kept, bytes) else kept

    def _frame(self, photos: list[Photo], framing: str) -> dict[int, Bytes]:
        faces, framer = {}, Framer(photos, framing, self.image)
        with self.working("Preparing the faces"):
            for photo in steps(photos):
                face = framer.face(photo)
                if face is not None:
                    faces[photo.id] = face
        return faces
