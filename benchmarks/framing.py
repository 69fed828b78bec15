"""How often faces are found, how fast, and whether altered queries still find their person.

    python -m benchmarks.framing DATA_DIR [--photos N]

DATA_DIR holds `orl`, `faces94`, `yale-b`, `georgia-tech` and `lfw`, a folder for each person.
"""

import argparse
import io
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from benchmarks import face_sets
from eigenweb.core.model import train
from eigenweb.core.recipe import Recipe
from eigenweb.framing.choice import choose_framing
from eigenweb.framing.cropped_gallery import CroppedGallery
from eigenweb.framing.faces import frame_query
from eigenweb.framing.geometry import FOUND_SIZE, grey_face
from eigenweb.intake.images import decode
from eigenweb.intake.labels.readings import place
from eigenweb.intake.photos import IncomingPhoto
from eigenweb.intake.reader import files_at, read

Change = Callable[[Image.Image], Image.Image]
BICUBIC = Image.Resampling.BICUBIC


class DataSet(NamedTuple):
    images: list[Image.Image]
    people: NDArray[np.int64]
    turns: NDArray[np.int64]  # 0 for each person's first photo, and so on.


def load(folder: Path, most_people: int = 40) -> DataSet:
    photos = [item for item in read(files_at(folder)) if isinstance(item, IncomingPhoto)]
    photos = [photo for photo in photos if "Ambient" not in photo.name]
    names = [str(placement.person) for placement in place([photo.clue for photo in photos])]
    chosen = [name for name in dict.fromkeys(names) if name != "gotone"][:most_people]
    kept = [(photo, name) for photo, name in zip(photos, names, strict=True) if name in chosen]
    people = np.array([chosen.index(name) for _, name in kept])
    turns = np.array([np.count_nonzero(people[:n] == person) for n, person in enumerate(people)])
    return DataSet([photo.image for photo, _ in kept], people, turns)


def jpeg(image: Image.Image, quality: int = 90, sideways: bool = False) -> bytes:
    file, exif = io.BytesIO(), Image.Exif()
    if sideways:
        image, exif[ExifTags.Base.Orientation] = image.transpose(Image.Transpose.ROTATE_90), 6
    image.save(file, "JPEG", quality=quality, exif=exif)
    return file.getvalue()


def pasted(image: Image.Image, cluttered: bool = False, tilt: float = 0) -> Image.Image:
    size = round(image.width * 3.1), round(image.height * 2.2)
    page = Image.new("L", size, 150)
    if cluttered:
        noise = np.random.default_rng(0).integers(0, 256, (20, 26), dtype=np.uint8)
        page = Image.fromarray(noise).resize(size, BICUBIC)
    photo = image.convert("RGBA").rotate(tilt, BICUBIC, expand=True)
    page.paste(photo, (round(image.width * 1.3), round(image.height * 0.4)), photo)
    return page


CHANGES: dict[str, Change] = {
    "enlarged": lambda image: image.resize((image.width * 4, image.height * 4), BICUBIC),
    "re-saved": lambda image: decode(jpeg(image, 50), "query").image,
    "tilted 8°": lambda image: image.rotate(8, BICUBIC),
    "tilted 20°": lambda image: image.rotate(-20, BICUBIC, fillcolor="white"),
    "tilted, expanded": lambda image: image.rotate(15, BICUBIC, expand=True),
    "pasted": pasted,
    "on clutter": lambda image: pasted(image, cluttered=True),
    "tilted on clutter": lambda image: pasted(image, cluttered=True, tilt=14),
}


def spread(count: int, wanted: int) -> list[int]:
    return sorted({index * count // wanted for index in range(wanted)})


def report_finding(name: str, files: list[bytes]) -> None:
    found, seconds = 0, []
    for data in files:
        start = time.perf_counter()
        framed = frame_query(decode(data, name).image, FOUND_SIZE, None)
        seconds.append(time.perf_counter() - start)
        found += framed.how == "found"
    print(f"  {name:32}{found:4} of {len(files):<5}{1000 * np.median(seconds):6.0f} ms")


def report_reframing(name: str, data: DataSet, photos: int) -> None:
    """Plain eigenfaces on every second photo; queries are altered copies, and the other half."""
    known = data.turns % 2 == 0
    faces = np.stack([grey_face(image) for image in data.images])
    size = faces.shape[2], faces.shape[1]
    model = train(faces[known], data.people[known], Recipe.parse({}))
    gallery = CroppedGallery(faces[known], data.images[0].size)

    def row(title: str, among: NDArray[np.bool_], change: Change, count: int) -> None:
        chosen = np.flatnonzero(among)[spread(int(among.sum()), count)]
        queries = [decode(jpeg(change(data.images[i]), 95), name).image for i in chosen]
        start = time.perf_counter()
        framed = [frame_query(query, size, gallery) for query in queries]
        each = 1000 * (time.perf_counter() - start) / len(chosen)
        right = model.rank(np.stack([f.face for f in framed])).people == data.people[chosen]
        hows = ", ".join(f"{n} {how}" for how, n in Counter(f.how for f in framed).most_common())
        print(f"  {title:32}{right.sum():4} of {len(right):<5}{each:6.0f} ms  {hows}")

    print(f"{name}, as-is: queries that find their person, and the mean time")
    for title, change in CHANGES.items():
        row(f"gallery photo {title}", known, change, photos)
    row("every other photo", ~known, Image.Image.copy, len(faces))
    row("some other photos", ~known, Image.Image.copy, photos)
    row("the same enlarged", ~known, CHANGES["enlarged"], photos)
    row("the same on clutter", ~known, CHANGES["on clutter"], photos)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--photos", type=int, default=50, help="for each of the slower rows")
    options = parser.parse_args()
    sets = {n: load(options.data_dir / n) for n in ("georgia-tech", "orl", "faces94", "yale-b")}
    uncropped = sets["georgia-tech"]

    print("The framing that a new collection chooses")
    for name, data in sets.items():
        some = [data.images[index] for index in spread(len(data.images), 12)]
        print(f"  {name:32}{choose_framing(some, [i.size for i in data.images])}")

    print("Faces found, and the median time from bytes to face")
    for name, data in sets.items():
        count = len(data.images) if data is uncropped else 2 * options.photos
        report_finding(name, [jpeg(data.images[i]) for i in spread(len(data.images), count)])
    report_finding("georgia-tech sideways", [jpeg(i, sideways=True) for i in uncropped.images])
    some = [uncropped.images[i] for i in spread(len(uncropped.images), options.photos)]
    report_finding("georgia-tech at 12 MP", [jpeg(i.resize((4032, 3024), BICUBIC)) for i in some])

    for name in ("georgia-tech", "lfw"):
        files = [path.read_bytes() for path in face_sets.held_out(options.data_dir, name)]
        report_finding(f"{name}, held-out people", files)
    for name, data in sets.items():
        report_reframing(name, data, options.photos)


if __name__ == "__main__":
    main()
