"""Files on their way in, and what the user said about them."""

import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from eigenweb.intake.photos import ShapeChoice
from eigenweb.intake.reader import NamedFile


@dataclass(frozen=True)
class Choices:
    """What the user said about an upload."""

    gallery: str = "training"
    person: str | None = None
    shape: str | None = None
    camera: bool = False  # taken with the page's own camera, so never ready-cropped


class Upload:
    """Files on their way in, in a folder of their own until they have been read."""

    def __init__(self, incoming: Path, collection_id: str) -> None:
        self.collection_id = collection_id
        incoming.mkdir(exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(dir=incoming))
        self.began = time.monotonic()
        self.files: list[NamedFile] = []
        self.choices = Choices()
        self.shapes: list[ShapeChoice] = []

    def add(self, name: str, path: Path) -> None:
        self.files.append(NamedFile(name, path))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
