"""What a student is asked to compute. The method is always plain eigenfaces."""

from dataclasses import dataclass, field

from eigenweb.core.matching import svm
from eigenweb.core.parsing import Share
from eigenweb.core.recipe import Recipe
from eigenweb.lab.pages.evaluate.experiment import PLAN_NAMES
from eigenweb.lab.params import Params
from eigenweb.lab.results import NOT_IN_JSON

_CHOICES = "components", "skip", "distance", "classifier", "size", "resize", "lighting"
_CLASSIFIERS = {
    "nearest": "nearest photo",
    "svm": f"LinearSVC(C={svm.C:g}, dual=False), on weights scaled to a mean square length of 1",
}


@dataclass(frozen=True)
class Task:
    components: int | str | None  # a count, a share such as "95%", or None for any number
    skip: int
    distance: str
    classifier: str
    split: str
    recipe: Recipe = field(metadata=NOT_IN_JSON)
    plan: dict[str, str] = field(metadata=NOT_IN_JSON)  # empty for the two galleries as they are

    @classmethod
    def parse(cls, params: Params) -> "Task":
        recipe = Recipe.parse({name: params.get(name) for name in _CHOICES})
        count = recipe.components if "components" in params else None
        usual = {"split": "galleries", "strangers": "0", "disturb": "none"}
        is_planned = any(params.get(name, text) != text for name, text in usual.items())
        names = [name for name in (*PLAN_NAMES, "fold") if is_planned and name in params]
        return cls(
            str(count) if isinstance(count, Share) else count,
            recipe.skip,
            recipe.distance,
            recipe.classifier,
            params.get("split", "galleries"),
            recipe,
            {name: params[name] for name in names},
        )

    @property
    def words(self) -> dict[str, str]:
        count = self.components or "any number"
        return {
            "Components": f"{count}{' of the variance' * ('%' in str(count))}"
            + f", after skipping {self.skip}" * bool(self.skip),
            "Distance": self.distance.capitalize(),
            "Classifier": _CLASSIFIERS.get(self.classifier, self.classifier),
            "Split": self.split.replace("galleries", "the two galleries"),
        }
