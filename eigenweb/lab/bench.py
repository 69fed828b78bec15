"""The bench: one collection, and everything derived from it. Every use case works at one."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from eigenweb import core, settings
from eigenweb.core.model import Model, describe, train
from eigenweb.core.recipe import Recipe, Size
from eigenweb.core.splits import Indices
from eigenweb.core.verdict import Calibration, calibrate
from eigenweb.errors import TooLargeError, UnfitGalleryError
from eigenweb.intake import framing
from eigenweb.lab.params import Params
from eigenweb.lab.queries import Query
from eigenweb.lab.roster import Dataset, Faces, Roster
from eigenweb.store.photos import Photo

T = TypeVar("T")
Progress = Callable[[float], None]

# Bases come in a few sizes, so that a slider seldom asks for a new one.
_BASIS_STEP = 200


@dataclass(frozen=True)
class Trained:
    """A model with the very photos that it learned from, so the two can never be mixed up."""

    dataset: Dataset
    rows: Indices  # of the dataset: the model's training photos
    model: Model
    calibration: Calibration


class Bench(ABC):
    name: str
    roster: Roster
    catching_up = False  # whether newer photos are still being learned
    _last_dataset: Dataset | None = None  # a large one may leave the cache while it is in use

    @abstractmethod
    def derive(
        self, key: Hashable, title: str, compute: Callable[[Progress], T], *, save: bool = False
    ) -> T:
        """Compute a value of this roster once, or every time if `key` is None.

        `save` keeps a slow one across restarts. `compute` must not derive anything itself.
        """

    @abstractmethod
    def stored_faces(self, photos: list[Photo]) -> Iterable[tuple[int, Faces]]:
        """Each photo's id and its face at its own size, in any order."""

    @abstractmethod
    def query(self, params: Params) -> Query | None:
        """The uploaded photo that `query=` names."""

    def describe(self, dataset: Dataset, recipe: Recipe, progress: Progress) -> Faces:
        return describe(dataset.training_faces, recipe, progress)

    def recipe(self, params: Params) -> Recipe:
        """The recipe asked for, with this collection's defaults filled in."""
        recipe = Recipe.parse(params, "robust" if self.roster.framing == "find" else "eigenfaces")
        return replace(recipe, size=recipe.size or self.roster.size)

    def dataset(self, recipe: Recipe) -> Dataset:
        roster, size = self.roster, recipe.size or self.roster.size
        last = self._last_dataset
        if last and last.roster is roster and last.faces.shape[1:] == size[::-1]:
            return last
        photos, pixels = roster.training + roster.test, size.width * size.height
        if pixels > math.prod(roster.size) and len(photos) * pixels > settings.ENLARGED_BYTES:
            raise TooLargeError(
                f"{len(photos):,} faces are too many to enlarge. Use {roster.size} or less."
            )

        def load(progress: Progress) -> Dataset:
            dataset = Dataset.of(roster, np.empty((len(photos), size.height, size.width), np.uint8))
            for done, (photo_id, face) in enumerate(self.stored_faces(photos)):
                dataset.faces[dataset.rows[photo_id]] = framing.fit_face(face, size)
                if done % 100 == 0:
                    progress(done / len(photos))
            return dataset

        self._last_dataset = self.derive(
            ("faces", roster.revision, size), "Loading the faces", load
        )
        return self._last_dataset

    def training_set(self, recipe: Recipe) -> Dataset:
        if not self.roster.training:
            raise UnfitGalleryError(
                "No face was found in any training photo. Set their crops by hand, or use the "
                "as-is framing."
                if any(photo.gallery == "training" for photo in self.roster.faceless)
                else "The training gallery is empty. Add photos of a few people to it first."
            )
        return self.dataset(recipe)

    def model(self, recipe: Recipe, rows: Indices | None = None) -> Model:
        """The model of the training gallery, or of some `rows` of the dataset."""
        dataset = self.training_set(recipe) if rows is None else self.dataset(recipe)
        chosen = slice(len(self.roster.training)) if rows is None else rows

        def learn(progress: Progress) -> Model:
            features = self.describe(dataset, recipe, progress) if rows is None else None
            return train(dataset.faces[chosen], dataset.labels[chosen], recipe, features, progress)

        return self.derive(_key("model", recipe, rows), "Learning the faces", learn, save=True)

    def trained(self, recipe: Recipe, rows: Indices | None = None) -> Trained:
        model, dataset = self.model(recipe, rows), self.dataset(recipe)

        def measure(progress: Progress) -> Calibration:
            if rows is not None:
                return calibrate(model, dataset.faces[rows], None, progress)
            features = self.describe(dataset, recipe, progress)
            return calibrate(model, dataset.training_faces, features, progress)

        key = _key("calibration", recipe, rows)
        calibration = self.derive(key, "Setting the thresholds", measure, save=True)
        learned = np.arange(len(self.roster.training)) if rows is None else rows
        return Trained(dataset, learned, model, calibration)

    def basis(self, recipe: Recipe, least: int) -> core.Eigenfaces:
        """`least` or more plain eigenfaces, if they exist, at the recipe's size and lighting."""
        dataset = self.training_set(recipe)
        faces, plain = dataset.training_faces, Recipe(lighting=recipe.lighting)
        count = math.ceil(max(1, min(least, len(faces) - 1)) / _BASIS_STEP) * _BASIS_STEP
        count = min(count, settings.COMPONENTS)

        def fit(progress: Progress) -> core.Eigenfaces:
            return core.fit(describe(faces, plain).reshape(faces.shape), count, 0, progress)

        key = "basis", recipe.size, recipe.lighting, count
        return self.derive(key, "Finding the eigenfaces", fit, save=True)

    def look(self, recipe: Recipe) -> framing.Look | None:
        """How an as-is gallery frames its faces, for framing a query alike."""
        if self.roster.framing == "find":
            return None
        faces = self.training_set(recipe).training_faces

        def study(_: Progress) -> framing.Look:
            sizes = Counter((photo.width, photo.height) for photo in self.roster.training)
            return framing.gallery_look(faces, framing.common_size(sizes))

        return self.derive(("look", recipe.size), "Studying the gallery", study)

    def framed(self, query: Query, recipe: Recipe, box: framing.Box | None) -> framing.Framed:
        """The query's face. A gallery's own photo gets exactly the face that it has there."""
        size: Size = recipe.size or self.roster.size
        twin = self.roster.by_digest.get(query.digest) if box is None else None
        if twin and (twin.crop or self.roster.framing == "as-is"):
            dataset = self.dataset(recipe)
            face = dataset.faces[dataset.rows[twin.id]].copy()
            return framing.Framed(face, [], None, "as-is")
        look = self.look(recipe)
        key = size, box, look and self.roster.fingerprint
        framed = query.last_framing.get(key) or self.derive(
            None, "Finding the face", lambda _: framing.frame_query(query.image, size, look, box)
        )
        query.last_framing = {key: framed}
        return framed


def _key(kind: str, recipe: Recipe, rows: Indices | None) -> Hashable:
    # Strictness and threshold only judge a finished match, so they need no new model.
    learning = replace(recipe, strictness=0, threshold=None)
    return kind, learning, None if rows is None else rows.tobytes()
