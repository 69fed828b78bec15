"""The bytes of an image file -> the upright picture that a viewer shows."""

import hashlib
import io
import re
import threading
import warnings
from contextlib import closing, suppress
from dataclasses import dataclass, field

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from eigenweb import settings
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake import jpeg, netpbm
from eigenweb.intake.levels import to_levels
from eigenweb.intake.members import damaged, empty, is_text

# Pillow's default list includes EPS, which runs Ghostscript. The first five are loaded up
# front, and any later one makes Pillow import all its plugins.
_FORMATS = ("JPEG", "PNG", "PPM", "GIF", "BMP", "TIFF", "WEBP", "AVIF")
_TEXT = re.compile(rb"(?!P[1-7fF]\s)[\t\n\r -~]{32}")
_HUGE_PIXELS, _one_huge_picture = 30_000_000, threading.Lock()

# Pillow warns of damaged metadata, which is dropped, and of sizes, which are checked here.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True)
class Picture:
    """An upright image in mode L or RGB, without metadata and within `settings.STORED_SIDE`."""

    image: Image.Image
    jpeg: bytes | None = None  # What `image` was decoded from, where that can be stored.
    digest: str = field(init=False)  # Equal for equal pixels, whatever file they came in.

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", self._digest())

    @classmethod
    def of(cls, image: Image.Image) -> "Picture":
        """The picture of an upright image in mode L or RGB and of any size."""
        size = size_within(image.size, settings.STORED_SIDE)
        return cls(image) if size == image.size else _reduced(image, size)

    def stored(self) -> bytes:
        """A file that `open_stored` turns into exactly `image`."""
        return self.jpeg or _encoded(self.image, "PNG", compress_level=1)

    def _digest(self) -> str:
        pixels = self.image.tobytes()
        if self.image.mode == "RGB":
            red, green, blue = np.frombuffer(pixels, np.uint8).reshape(-1, 3).T
            # Most colour photos show their colour within the first few thousand pixels.
            if all(
                np.array_equal(red[:n], each[:n]) for n in (3000, None) for each in (green, blue)
            ):
                pixels = red.tobytes()
        return hashlib.sha256(b"%dx%d:" % self.image.size + pixels).hexdigest()


def decode(data: bytes, name: str) -> Picture:
    """Read an image, known by its content. `name` is for messages, and to recognise TGA."""
    check_bytes(len(data), name)
    if not data:
        raise empty(name)
    data = netpbm.restore_line_ends(data, name)
    try:
        if grey := netpbm.read_grey(data):
            _check_pixels(grey, name)
            return Picture.of(grey)
        return _picture(_open(data, name), data)
    except BadInputError:
        raise
    except MemoryError:
        raise TooLargeError(
            f"There is not enough free memory to read {name}; save a smaller copy."
        ) from None
    except Image.DecompressionBombError:
        raise _too_many_pixels(name) from None
    except UnidentifiedImageError:
        if _are_bare_pixels(data):
            raise BadInputError(
                f"{name} seems to be {len(data):,} pixels with no header to give their width. Save "
                "it as PGM or PNG, or save all such files as the rows of one .npy or .mat."
            ) from None
        doubt = ", but text" if is_text(data[:1000]) else ", or its start is damaged"
        raise BadInputError(
            f"{name} is not an image{doubt}; use a JPEG, PNG, PGM, GIF, BMP, "
            "TIFF, WebP, AVIF, HEIC or TGA file."
        ) from None
    except Exception as error:  # Decoders raise nearly every kind of error on damaged data.
        raise damaged(name) from error


def decode_frame(data: bytes) -> Image.Image:
    """A small JPEG from a camera, in grey."""
    with suppress(OSError, Image.DecompressionBombError):
        image = Image.open(io.BytesIO(data), formats=("JPEG",))
        if min(image.size) >= 32 and max(image.size) <= settings.FRAME_SIDE:
            return image.convert("L")
    raise BadInputError(f"A frame must be a JPEG of 32 to {settings.FRAME_SIDE} pixels a side.")


def open_stored(data: bytes) -> Image.Image:
    """The image that `Picture.stored` encoded."""
    image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG"))
    image.load()
    return image


def check_bytes(count: int, name: str) -> None:
    """Refuse a file too large to be a photo."""
    if count > settings.PHOTO_BYTES:
        raise TooLargeError(
            f"{name} is larger than the {settings.PHOTO_BYTES / settings.MB:g} MB that a photo "
            "may have; save a smaller copy."
        )


def size_within(size: tuple[int, int], side: int) -> tuple[int, int]:
    """`size`, reduced in proportion if it exceeds `side`."""
    scale = side / max(*size, side)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _are_bare_pixels(data: bytes) -> bool:
    """Neighbouring pixels are alike, and neighbouring bytes of anything packed are not."""
    levels = np.frombuffer(data[:100_000], np.uint8).astype(float)
    is_smooth = len(levels) >= 64 and np.abs(np.diff(levels)).mean() < 0.35 * levels.std()
    return bool(is_smooth and len(np.unique(levels)) > 32)


def _open(data: bytes, name: str) -> Image.Image:
    formats: tuple[str, ...] = _FORMATS
    # Data sets come with notes, which would make Pillow load every plugin before it gave up.
    if _TEXT.match(data):
        raise UnidentifiedImageError
    if data[4:8] == b"ftyp":
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats += ("HEIF",)
    if name.lower().endswith(".tga"):  # TGA has no signature.
        formats += ("TGA",)
    image = Image.open(io.BytesIO(data), formats=formats)
    _check_pixels(image, name)
    return image


def _check_pixels(image: Image.Image, name: str) -> None:
    if image.width * image.height > settings.PHOTO_PIXELS:
        raise _too_many_pixels(name)


def _too_many_pixels(name: str) -> TooLargeError:
    return TooLargeError(
        f"{name} has more than the {settings.PHOTO_PIXELS / 1e6:g} megapixels that a photo may "
        "have; save a smaller copy."
    )


def _picture(image: Image.Image, data: bytes) -> Picture:
    size = size_within(image.size, settings.STORED_SIDE)
    too_large = size != image.size
    # Only JPEG: a HEIC draft may be the embedded thumbnail. The slack lets the usual 4,032
    # pixels decode at a quarter of their size.
    if too_large and image.format in ("JPEG", "MPO"):
        image.draft(None, (max(1, size[0] * 19 // 20), max(1, size[1] * 19 // 20)))
    if image.width * image.height > _HUGE_PIXELS:
        with _one_huge_picture, closing(image):
            image = _reduced_in_strips(image)
    image.load()
    is_plain_jpeg = image.format in ("JPEG", "MPO") and image.mode in ("L", "RGB")
    with suppress(Exception):  # A viewer shows a photo even if its metadata is damaged.
        is_plain_jpeg &= image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        ImageOps.exif_transpose(image, in_place=True)
    image = _as_shown(image)
    if not too_large and is_plain_jpeg:
        image.info = {}
        return Picture(image, jpeg.without_metadata(data))
    if not too_large:
        return Picture(_without_tags(image))
    if (image.width > image.height) != (size[0] > size[1]):
        size = size[1], size[0]
    return _reduced(image, size)


def _reduced_in_strips(image: Image.Image) -> Image.Image:
    """Turning or converting the whole picture would copy it several times."""
    factor = max(image.size) // (2 * settings.STORED_SIDE)
    image.load()
    strips, step = [], 64 * factor
    for top in range(0, image.height, step):
        strip = image.crop((0, top, image.width, min(top + step, image.height)))
        if _is_deep(image):  # its levels depend on the range of the whole
            strips.append(np.asarray(strip)[::factor, ::factor].copy())
        else:
            strips.append(np.asarray(_as_shown(strip).reduce(factor)))
    small = Image.fromarray(np.concatenate(strips))
    with suppress(Exception):
        small.getexif().update(image.getexif())
    return small


def _is_deep(image: Image.Image) -> bool:
    return image.mode == "F" or image.mode.startswith("I")


def _as_shown(image: Image.Image) -> Image.Image:
    """The image in mode L or RGB."""
    # `convert` would clip 16-bit pixels to white and turn floats black.
    if _is_deep(image):
        return Image.fromarray(to_levels(np.asarray(image)))
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        screen = ImageCms.createProfile("sRGB")
        return (
            ImageCms.profileToProfile(image, io.BytesIO(profile), screen, outputMode="RGB") or image
        )
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = image.convert("RGBA")
        page = Image.new(mode, image.size, "white")
        page.paste(image, mask=image)
        return page
    return image if image.mode == mode else image.convert(mode)


def _reduced(image: Image.Image, size: tuple[int, int]) -> Picture:
    small = _without_tags(image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2))
    data = _encoded(small, "JPEG", quality=92)
    # Working on what the JPEG holds puts a query at distance 0 from its stored copy.
    return Picture(_without_tags(open_stored(data)), data)


def _without_tags(image: Image.Image) -> Image.Image:
    """The copy is a plain image, which also lets go of the file."""
    plain = image.copy()
    plain.info = {}
    return plain


def _encoded(image: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
