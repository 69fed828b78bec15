"""One picture compressed by its own SVD, beside its reconstruction from eigenfaces."""

from dataclasses import dataclass, field

import numpy as np

from eigenweb import settings
from eigenweb.core.arrays import Floats
from eigenweb.figures.charts import Chart, Series
from eigenweb.lab.models import fits
from eigenweb.lab.models.source import Source
from eigenweb.lab.pages.query import Picker, Query, picker, query_of
from eigenweb.lab.pages.reconstruct.rebuild import Rebuilt, plain_basis, rebuild
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON, Result


@dataclass(frozen=True)
class Compression(Result):
    subject: Query
    own: Rebuilt  # from the picture's own first singular vectors
    numbers: int  # that `own` must store
    singular_values: Floats
    rebuilt: Rebuilt  # from eigenfaces
    available: int
    picker: Picker = field(metadata=NOT_IN_JSON)


def page(source: Source, params: Params) -> Compression:
    recipe, count = fits.recipe_of(source, params), params.count("k", 50, 0, 10**6)
    query = query_of(source, params, recipe)
    U, s, Vt = np.linalg.svd(query.face.astype(float), full_matrices=False)
    rank = min(params.count("rank", 5, 1, settings.COMPONENTS), len(s))
    estimate = U[:, :rank] * s[:rank] @ Vt[:rank]
    # What each rank leaves out is the sum of the later squared singular values.
    errors = np.append(np.cumsum(s[::-1] ** 2)[-2::-1], 0) / query.face.size
    mse, curve = float(errors[rank - 1]), Series.of("RMSE", range(1, len(s) + 1), np.sqrt(errors))
    return Compression(
        recipe=recipe,
        subject=query,
        own=Rebuilt(rank, mse, mse**0.5, estimate, np.subtract(query.face, estimate)),
        numbers=rank * (sum(query.face.shape) + 1),
        singular_values=s,
        rebuilt=rebuild(plain_basis(source, recipe, count), query.face, [count])[0],
        available=fits.available(source, recipe),
        picker=picker(source, params, recipe),
        charts={"error": Chart("Error against rank", "Rank", "RMSE, grey levels", (curve,))},
    )
