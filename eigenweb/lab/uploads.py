"""Files on their way in, and what the user said about them."""

import shutil
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from eigenweb.intake.labels import readings
from eigenweb.intake.photos import Answers, UnclearError
from eigenweb.intake.reader import NamedFile
from eigenweb.lab.params import Params


@dataclass(frozen=True)
class Choices:
    """What the user said about an upload."""

    gallery: str = "training"
    person: str | None = None
    people: str | None = None  # the rule that says who is who
    answers: Answers = field(default_factory=Answers)
    camera: bool = False  # taken with the page's own camera, so never ready-cropped
    asked: str | None = None  # the import whose question `answers` settles

    @classmethod
    def parse(cls, params: Params) -> "Choices":
        readings.check_rule(params.get("people"))
        answers = Answers(params.get("shape"), params.get("labels"))
        gallery = params.choice("gallery", "training", "test")
        return cls(
            gallery, params.label("person"), params.get("people"), answers, "camera" in params
        )


class Upload:
    """Files on their way in, in a folder of their own until they have been read."""

    def __init__(self, incoming: Path, collection_id: str) -> None:
        self.collection_id = collection_id
        incoming.mkdir(exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(dir=incoming))
        self.began = time.monotonic()
        self.files: list[NamedFile] = []
        self.choices = Choices()
        self.question: UnclearError | None = None
        self.answered_by: str | None = None  # an import

    def add(self, name: str, path: Path) -> None:
        self.files.append(NamedFile(name, path))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
