"""The last part of Start here: a few people in eigenface space, and in the network's."""

from dataclasses import dataclass

import numpy as np

from eigenweb.core.arrays import Array, Ints
from eigenweb.core.fast.pca import fit
from eigenweb.core.model import describe
from eigenweb.core.recipe import Recipe
from eigenweb.errors import UnfitGalleryError
from eigenweb.lab.models import datasets
from eigenweb.lab.models.source import Source, derived
from eigenweb.lab.pages.start import Dot
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result
from eigenweb.network import weights

_PEOPLE, _PHOTOS = 5, 10


@dataclass(frozen=True)
class Spaces(Result):
    eigenfaces: list[Dot]
    network: list[Dot]  # empty without its files


def page(source: Source, params: Params) -> Spaces:
    network = [] if weights.missing() else _mapped(source.for_method("network"), "network")
    return Spaces(_mapped(source, "eigenfaces"), network, recipe=Recipe())


@derived("Placing the photos")
def _mapped(source: Source, method: str) -> list[Dot]:
    """On the first two principal components of what the method sees of these photos."""
    dataset = datasets.load(source, recipe := Recipe(method))
    theirs = [np.flatnonzero(dataset.labels == person)[:_PHOTOS] for person in range(_PEOPLE)]
    rows: Ints = np.concatenate(theirs)
    places: Array = (
        fit(describe(dataset.faces[rows], recipe)[:, None], 2).weights if len(rows) else rows
    )
    if places.shape[1:] != (2,):
        raise UnfitGalleryError("This page needs photos of several people. Open it on the sample.")
    photos = [dataset.photos[row] for row in rows]
    return [
        Dot(x=x, y=y, person=p.person, photo_id=p.id)
        for p, (x, y) in zip(photos, places.tolist(), strict=True)
    ]
