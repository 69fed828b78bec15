"""The straight line between two faces."""

from dataclasses import dataclass, field

import numpy as np

from eigenweb.core.arrays import Floats, spread_out
from eigenweb.lab.models import datasets, fits
from eigenweb.lab.models.snapshot import Shown
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.reconstruct.rebuild import plain_basis
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result

_MORPH_CHOICES = 2000


@dataclass(frozen=True)
class Morph(Result):
    start: Shown
    end: Shown
    at: int
    components: int
    face: Floats
    strip: list[tuple[int, Floats]]
    choices: dict[int, str] = field(metadata=NOT_IN_JSON)


def page(source: Source, params: Params) -> Morph:
    recipe = fits.recipe_of(source, params)
    basis, dataset = plain_basis(source, recipe, 1), datasets.load(source, recipe)
    photos, at = dataset.photos, params.count("mix", 50, 0, 100)
    usual = {
        "from": photos[0],
        "to": source.snapshot.training[len(source.snapshot.training) // 4 or -1],
    }
    ends = [source.snapshot.photo(params[n]) if n in params else usual[n] for n in ("from", "to")]
    rows = [dataset.row_of(photo) for photo in ends]
    start, end = basis.project(dataset.faces[rows])
    offered = sorted({*spread_out(len(photos), _MORPH_CHOICES), *rows})
    mixes = [at, 0, 20, 40, 60, 80, 100]
    face, *strip = basis.reconstruct(start + np.outer(mixes, end - start) / 100)
    return Morph(
        recipe=recipe,
        start=dataset.shown(rows[0]),
        end=dataset.shown(rows[1]),
        at=at,
        components=len(basis.eigenvalues),
        face=face,
        strip=list(zip(mixes[1:], strip, strict=True)),
        choices={photos[row].id: photos[row].name for row in offered},
    )
