"""The bench: one collection, and everything derived from it. Every use case works at one."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from eigenweb import core, settings
from eigenweb.core.arrays import Ints
from eigenweb.core.eigenpairs import most_components
from eigenweb.core.model import Model, describe, on_eigenfaces, train
from eigenweb.core.recipe import DEFAULT_COMPONENTS, Recipe, Size
from eigenweb.core.verdict import Calibration, calibrate, survey
from eigenweb.errors import TooLargeError, UnfitGalleryError
from eigenweb.intake import framing
from eigenweb.lab.params import Params
from eigenweb.lab.queries import Query
from eigenweb.lab.roster import Dataset, Faces, Roster
from eigenweb.store.photos import Photo

T = TypeVar("T")
Progress = Callable[[float], None]


@dataclass(frozen=True)
class Trained:
    """A model with the very photos that it learned from, so the two can never be mixed up."""

    dataset: Dataset
    rows: Ints  # of the dataset: the model's training photos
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

    def features(self, recipe: Recipe) -> Faces:
        """What the recipe's method sees of each training face."""
        dataset, is_robust = self.training_set(recipe), recipe.method == "robust"
        if not is_robust and recipe.lighting == "none":
            return describe(dataset.training_faces, recipe)
        key = "features", recipe.size, recipe.lighting, is_robust
        return self.derive(key, "Describing the faces", partial(self.describe, dataset, recipe))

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

    def model(self, recipe: Recipe) -> Model:
        dataset, count = self.training_set(recipe), recipe.components
        faces, labels = dataset.training_faces, dataset.labels[: len(self.roster.training)]
        plain = recipe.method == "eigenfaces" and not recipe.skip and recipe.classifier != "svm"
        # Fit once, and slice: a step of the slider then costs next to nothing.
        if plain and isinstance(count, int) and count <= most_components(len(faces), faces[0].size):
            basis = self.basis(recipe, count).first(count)
            if len(basis.eigenvalues):
                return on_eigenfaces(basis, labels, recipe)
        learn = partial(train, faces, labels, recipe, self.features(recipe))
        return self.derive(("model", _learning(recipe)), "Learning the faces", learn, save=True)

    def trained(self, recipe: Recipe) -> Trained:
        model, dataset, features = self.model(recipe), self.dataset(recipe), self.features(recipe)
        faces, title = dataset.training_faces, "Setting the thresholds"
        key = "survey", recipe.size, recipe.lighting, recipe.method
        surveyed = self.derive(key, title, partial(survey, faces, features, recipe), save=True)
        measure = partial(calibrate, model, faces, features, surveyed=surveyed)
        calibration = self.derive(("calibration", _learning(recipe)), title, measure, save=True)
        return Trained(dataset, np.arange(len(faces)), model, calibration)

    def trained_on(self, recipe: Recipe, rows: Ints) -> Trained:
        """Like `trained`, from some rows of the dataset in place of the training gallery."""
        dataset = self.dataset(recipe)

        def learn(progress: Progress) -> tuple[Model, Calibration]:
            faces = dataset.faces[rows]
            model = train(faces, dataset.labels[rows], recipe, None, progress)
            return model, calibrate(model, faces, None, progress)

        key = "fold", _learning(recipe), rows.tobytes()
        return Trained(dataset, rows, *self.derive(key, "Learning the faces", learn))

    def basis(self, recipe: Recipe, least: int) -> core.Eigenfaces:
        """`least` or more plain eigenfaces, if they exist, at the recipe's size and lighting."""
        shape = self.training_set(recipe).training_faces.shape
        faces = self.features(replace(recipe, method="eigenfaces")).reshape(shape)
        # Bases come in a few sizes. In a small gallery, all the eigenfaces cost hardly more.
        count = len(faces) if len(faces) <= settings.BASIS_COMPONENTS else DEFAULT_COMPONENTS
        while count < min(least, len(faces) - 1):
            count *= 2
        count = min(count, most_components(len(faces), faces[0].size))
        fit = partial(core.fit, faces, count, 0)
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


def _learning(recipe: Recipe) -> Recipe:
    """Strictness and threshold only judge a finished match, so they need no new model."""
    return replace(recipe, strictness=0, threshold=None)
