"""What every use case returns, its JSON form, and the name of its file."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np

from eigenweb.core.recipe import Recipe
from eigenweb.figures.charts import Chart

# As the `metadata` of a field: only templates get it. This keeps answer keys from students.
NOT_IN_JSON = {"json": False}
Fraction = Annotated[float, "from 0 to 1, and printed in per cent"]


@dataclass(frozen=True, kw_only=True)
class Result:
    recipe: Recipe
    charts: dict[str, Chart] = field(default_factory=dict)


def plain(value: Any) -> Any:
    """Dicts, lists, text and numbers. Pictures and `NOT_IN_JSON` fields are left out."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if np.isfinite(value) else None
    if isinstance(value, Recipe):
        return value.typed()
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if dataclasses.is_dataclass(value):
        names = [f.name for f in dataclasses.fields(value) if f.metadata != NOT_IN_JSON]
        value = {name: getattr(value, name) for name in names}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items() if not _is_picture(each)}
    return [plain(each) for each in value if not _is_picture(each)]


def file_name(title: str, suffix: str) -> str:
    """A user's text as a name that every system can save, and no shell needs quoted."""
    stem = re.sub(r"[^0-9A-Za-z_\xa1-\U0010ffff]+", "-", title).strip("-")
    return f"{stem[:60] or 'eigenweb'}.{suffix}"


def _is_picture(value: Any) -> bool:
    return isinstance(value, bytes) or (isinstance(value, np.ndarray) and value.ndim > 1)
