"""A face is the 128 numbers that a trained network gives it. The gallery teaches it nothing."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from eigenweb.core.arrays import Array, Bytes, Floats, Ints, count_people
from eigenweb.core.fast.pca import fit
from eigenweb.core.methods.method import Features, Method, Panel
from eigenweb.core.methods.projection import Projection
from eigenweb.network import running

# The cosine between two people's faces is about normal. These are for a stranger and the nearest
# of a gallery's n photos, which count as n to this power, because one person's photos are alike.
_STRANGERS, _INDEPENDENT = NormalDist(0.089, 0.092), 0.8
# Friends lie so far inside the limits that a fraction of the allowed mistakes costs them little.
_NAMED, _NOT_REFUSED = 0.2, 0.5
_ROUGHLY = 0.25
_LEAST_OF_ONE_PERSON = 0.37  # Few photos of one person have a lower cosine.


@dataclass(frozen=True)
class Network(Method):
    features = Features("sface", 1, running.embeddings)
    framer = "network"
    distance = "cosine"
    axis_name = "principal component"

    def limits(
        self, distance: str, strictness: float, labels: Ints, strangers: Floats
    ) -> tuple[float, float] | None:
        def reached_by(share: float, photos: float = len(labels)) -> float:
            return _STRANGERS.inv_cdf((1 - np.clip(share, 1e-9, 0.99)) ** photos**-_INDEPENDENT)

        if distance != "cosine":
            return None
        # Photos that share a harsh light are all more alike. A few people show that only roughly.
        likeness = 0.0
        if len(strangers):
            usual = reached_by(0.5, 0.7 * len(labels)) + _ROUGHLY / count_people(labels) ** 0.5
            likeness = max(0, 1 - float(np.median(strangers)) - usual)
        known = reached_by(_NAMED * strictness) + 2 * likeness
        stranger = min(reached_by(_NOT_REFUSED * strictness), _LEAST_OF_ONE_PERSON)
        return max(0, round(1 - known, 4)), round(1 - stranger, 4)

    def panels(self, learned: Projection, faces: Bytes, rows: Array) -> list[Panel]:
        some = np.linspace(0, len(faces) - 1, min(3, len(faces))).astype(int)
        seen = [
            p for n in some for p in (faces[n], np.kron(rows[n].reshape(16, 8), np.ones((7, 14))))
        ]
        panels = [
            Panel(
                "What the network sees",
                "It levels each face by its eyes, nose and mouth, and turns it into 128 numbers, "
                "drawn here as a grid. No single number means anything. Their axes were learned "
                "from photos of thousands of other people, and not from this gallery.",
                seen,
                ["A face", "Its 128 numbers"] * len(some),
            )
        ]
        pictures = list(Projection(fit(rows[:, None], 6)).pictures(6, faces, of_pixels=False))
        caption = (
            "PCA works on these numbers too. Each picture shows how the faces change along one."
        )
        return panels + [Panel("Their principal components", caption, pictures)] * bool(pictures)
