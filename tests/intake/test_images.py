import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageOps

from eigenweb import settings
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake import images
from eigenweb.intake.images import decode, open_stored
from eigenweb.intake.sample import read_sample


def gap(picture, image):
    shown = np.asarray(picture.image.convert("L"), float)
    return np.abs(shown - np.asarray(image.convert("L"))).mean()


def test_the_sample_has_all_its_photos_in_natural_order():
    photos = read_sample()
    assert [photo.name for photo in photos[8:11]] == ["s1/9.pgm", "s1/10.pgm", "s2/1.pgm"]
    assert [photo.gallery for photo in photos] == (["training"] * 5 + ["test"] * 5) * 40
    assert len({photo.person for photo in photos}) == 40
    assert len({photo.picture.digest for photo in photos}) == 400


@pytest.mark.parametrize(
    "kind", ["PNG", "PPM", "GIF", "BMP", "TIFF", "JPEG", "WEBP", "AVIF", "HEIF"]
)
def test_formats_are_known_by_content(portraits, encode, kind):
    pillow_heif.register_heif_opener()
    assert gap(decode(encode(portraits[0], kind), "subject01.happy"), portraits[0]) < 4


def test_tga_is_known_by_name(portraits, encode):
    assert gap(decode(encode(portraits[0], "TGA"), "a.TGA"), portraits[0]) == 0


def test_postscript_is_never_opened(portraits, encode):
    with pytest.raises(BadInputError, match="not an image"):
        decode(encode(portraits[0], "EPS"), "a.jpg")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("zoom", [1, 12])
def test_sideways_photos_stand_upright_and_lose_their_metadata(portraits, encode, kind, zoom):
    upright = ImageOps.scale(portraits[0], zoom)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "secret"
    sideways = upright.transpose(Image.Transpose.ROTATE_90)
    picture = decode(encode(sideways, kind, exif=exif, comment=b"secret", method=0), "a")
    assert picture.image.size == ((92, 112) if zoom == 1 else (841, 1024))
    assert gap(picture, upright.resize(picture.image.size)) < 4
    assert b"secret" not in picture.stored()
    assert not picture.image.getexif()


@pytest.mark.parametrize(
    ("kind", "dtype", "white"),
    [
        ("PNG", "u2", 65535),
        ("TIFF", "u2", 4095),
        ("TIFF", "f4", 1),
        ("TIFF", "f4", 255),
        ("PPM", "u2", 65535),
    ],
)
def test_deep_pixels_keep_their_tones(portraits, pixels, encode, kind, dtype, white):
    deep = Image.fromarray((pixels[0] * (white / 255)).astype(dtype))
    assert gap(decode(encode(deep, kind), "a"), portraits[0]) == 0


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_shows_white(encode, mode):
    clear = Image.new(mode, (8, 8))
    data = encode(clear, transparency=0) if mode == "P" else encode(clear)
    assert np.asarray(decode(data, "a").image).min() == 255


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_damaged_metadata_does_not_cost_the_photo(portraits, encode, kind):
    assert gap(decode(encode(portraits[0], kind, exif=b"Exif\0\0junk"), "a"), portraits[0]) < 4


def test_cmyk_is_not_a_negative(portraits, encode):
    assert gap(decode(encode(portraits[0].convert("CMYK"), "JPEG"), "a"), portraits[0]) < 4


@pytest.mark.parametrize("size", [(92, 112), (4032, 3024), (3000, 2)])
def test_a_stored_photo_is_exactly_the_picture(portraits, encode, size):
    picture = decode(encode(portraits[0].resize(size).convert("RGB"), "JPEG"), "a")
    assert max(picture.image.size) == min(max(size), settings.STORED_SIDE)
    assert open_stored(picture.stored()).tobytes() == picture.image.tobytes()


def test_the_digest_follows_the_pixels_and_not_the_file(portraits, encode):
    digests = [
        decode(encode(image, kind), "a").digest
        for image, kind in [
            (portraits[0], "PPM"),
            (portraits[0].convert("RGB"), "BMP"),
            (portraits[1], "PPM"),
        ]
    ]
    assert digests[0] == digests[1] != digests[2]


class TestLineEnds:
    HEADER = b"P5\n# made by hand\n4 2\n255\n"
    BODY = bytes([10, 20, 10, 10, 50, 60, 70, 10])

    def test_converted_ones_are_restored(self):
        converted = (self.HEADER + self.BODY).replace(b"\n", b"\r\n")
        assert decode(converted, "a.pgm").image.tobytes() == self.BODY

    def test_a_windows_header_leaves_the_pixels_alone(self):
        body = bytes([13, 10]) + self.BODY[2:]
        assert decode(self.HEADER.replace(b"\n", b"\r\n") + body, "a").image.tobytes() == body

    def test_an_uncertain_case_is_refused_with_its_cause(self):
        data = self.HEADER.replace(b"\n", b"\r\n") + b"\r\nab\r\ncde"
        with pytest.raises(BadInputError, match=r"a\.pgm had its line ends converted"):
            decode(data, "a.pgm")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "PPM", "BMP"])
def test_a_truncated_file_is_named(portraits, encode, kind):
    with pytest.raises(BadInputError, match=r"^ada\.x is damaged or cut short"):
        decode(encode(portraits[0], kind)[:-300], "ada.x")


def test_an_empty_file_is_named():
    with pytest.raises(BadInputError, match=r"^ada\.jpg is empty"):
        decode(b"", "ada.jpg")


@pytest.mark.filterwarnings("ignore:::PIL.Image")  # pytest puts aside the filter of the intake.
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(TooLargeError, match="120 megapixels"):
        decode(b"P5 %d %d 255 abc" % (side, side), "a")


def test_too_many_bytes_are_refused(portraits, encode, monkeypatch):
    monkeypatch.setattr(settings, "PHOTO_BYTES", 1000)
    with pytest.raises(TooLargeError, match=r"0\.001 MB"):
        decode(encode(portraits[0]), "a")


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_is_stored_as_it_came_less_its_metadata(portraits, encode, progressive):
    exif, image = Image.Exif(), portraits[0].convert("RGB")
    exif[ExifTags.Base.Artist] = "secret"
    data = encode(
        image, "JPEG", exif=exif, comment=b"secret", xmp=b"secret", progressive=progressive
    )
    assert decode(data + b"a secret film", "a").stored() == encode(
        image, "JPEG", progressive=progressive
    )


@pytest.mark.parametrize("mode", ["RGBA", "P", "I;16"])
def test_a_huge_picture_read_in_strips_is_the_same_picture(portraits, encode, monkeypatch, mode):
    exif, image = Image.Exif(), portraits[0].resize((4200, 600))
    exif[0x0112] = 6
    image = Image.fromarray(np.asarray(image) * np.uint16(257)) if mode == "I;16" else image
    data = encode(image.convert(mode), exif=exif, compress_level=1)
    whole = np.asarray(images.decode(data, "a.png").image, float)
    monkeypatch.setattr(images, "_HUGE_PIXELS", 10**6)
    assert np.abs(np.asarray(images.decode(data, "a.png").image) - whole).mean() < 1.5


def test_running_out_of_memory_is_not_called_damage(portraits, encode, monkeypatch):
    data = encode(portraits[0])
    monkeypatch.setattr(Image, "open", lambda *_, **__: bytes(2**62))
    with pytest.raises(BadInputError, match="not enough free memory"):
        images.decode(data, "a.png")
