"""Every view of a collection's model, by its path. URLs and worksheets both name them so."""

from collections.abc import Callable

from eigenweb.lab import evaluating, experiments, explaining, learning, matching, reconstructing
from eigenweb.lab.bench import Bench
from eigenweb.lab.params import Params
from eigenweb.lab.results import Result

PAGES: dict[str, Callable[[Bench, Params], Result]] = {
    "eigenfaces": learning.overview,
    "eigenfaces/one": learning.component,
    "eigenfaces/map": learning.gallery_map,
    "eigenfaces/steps": explaining.steps,
    "reconstruct": reconstructing.reconstruct,
    "reconstruct/build": reconstructing.build,
    "reconstruct/morph": reconstructing.morph,
    "match": matching.match,
    "match/methods": matching.opinions,
    "evaluate": evaluating.score,
    "evaluate/people": evaluating.confusion,
    "evaluate/curves": experiments.curve,
    "evaluate/compare": experiments.compare,
    "evaluate/strangers": evaluating.thresholds,
}
