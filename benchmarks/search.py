"""Finding faces with eigenfaces: `python -m benchmarks.search DATA`."""

import contextlib
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.tables import heading, row
from eigenweb.lab.models.file_source import FileSource
from eigenweb.lab.pages.match import find
from eigenweb.lab.params import Params


def main(data: Path) -> None:
    source = FileSource(
        {"training": data / "orl"}, Params({}), lambda _: contextlib.nullcontext(lambda _: None)
    )
    # The defaults were chosen on the other half of the people.
    people = sorted(each for each in (data / "lfw").iterdir() if each.is_dir())[1::2]
    photos, chance = (
        [f for each in people for f in sorted(each.iterdir())],
        np.random.default_rng(1),
    )
    heading("Pictures", "Faces", *(f"{m}, {k}" for m in find.MEASURES for k in ("mean", "default")))
    for name, across, down, count in [("One news photo", 1, 1, 60), ("Eight together", 4, 2, 12)]:
        found = []
        for _ in range(count):
            sheet = Image.new("L", (250 * across, 250 * down))
            for n, file in enumerate(chance.choice(photos, across * down, replace=False)):
                sheet.paste(Image.open(file), (250 * (n % across), 250 * (n // across)))
            with tempfile.TemporaryDirectory() as folder:
                sheet.save(path := Path(folder, "sheet.png"))
                result = find.page(source, Params({"query": str(path)}))
            found.append([len(result.cascade), *np.ravel([*result.by_measure.values()])])
        row(name, *np.sum(found, axis=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
