"""A photo reads as a viewer would show it, however it was saved, or is refused."""

import io
import os
import threading
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

from hemlight.errors import HemlightError
from hemlight.files import read_file
from hemlight.photos import MAX_MEGABYTES, read_photo

HEIC = Path(__file__).with_name("turned.heic")  # QUARTERS, stored on its side as a phone would
COLOURS = np.uint8([[(220, 40, 40), (40, 200, 40)], [(40, 40, 220), (230, 230, 230)]])
QUARTERS = PIL.Image.fromarray(COLOURS.repeat(32, axis=0).repeat(48, axis=1))
GRAINY = PIL.Image.fromarray(np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8))


def saved(picture, format_name, **options):
    picture.save(file := io.BytesIO(), format_name, **options)
    return file.getvalue()


def tagged(orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    return exif


def difference(found, expected):
    return cv2.absdiff(found, np.asarray(expected.convert("RGB"))[..., ::-1].copy()).mean()


@pytest.fixture
def read(tmp_path):
    def read(content, name="Рубашка 1 (копия).JPG"):
        (tmp_path / name).write_bytes(content)
        return read_photo(tmp_path / name)

    return read


JPEG = saved(QUARTERS, "JPEG", quality=95)
IN_COLOUR = {
    "progressive": saved(QUARTERS, "JPEG", progressive=True),
    "CMYK": saved(QUARTERS.convert("CMYK"), "JPEG"),
    "with a second view": saved(QUARTERS, "MPO", save_all=True, append_images=[GRAINY]),
    "with a video after it": JPEG + b"\0\0\0\x18ftypmp42" + bytes(999),
    "padded, as by a webcam": JPEG[:-2] + bytes(8) + JPEG[-2:],
    "padded in its header": JPEG.replace(b"\xff\xdb", bytes(30) + b"\xff\xdb", 1),
    "with no such orientation": saved(QUARTERS, "JPEG", exif=tagged(0)),
    "HEIC": HEIC.read_bytes(),
    "WebP": saved(QUARTERS, "WEBP"),
    "BMP": saved(QUARTERS, "BMP"),
    "palette": saved(QUARTERS.quantize(), "PNG"),
    "alpha": saved(QUARTERS.convert("RGBA"), "PNG"),
    "16-bit PNG": cv2.imencode(".png", np.uint16(QUARTERS)[..., ::-1] * 257)[1].tobytes(),
    "16-bit TIFF": cv2.imencode(".tif", np.uint16(QUARTERS)[..., ::-1] * 257)[1].tobytes(),
}
GREY = QUARTERS.convert("L")
DEEP_GREY = PIL.Image.fromarray(np.uint16(GREY) * 257)
IN_GREY = {
    "JPEG": saved(GREY, "JPEG"),
    "alpha": saved(GREY.convert("LA"), "PNG"),
    "16-bit PNG": saved(DEEP_GREY, "PNG"),
    "16-bit TIFF": saved(DEEP_GREY, "TIFF"),
    "16-bit PGM": saved(DEEP_GREY, "PPM"),
}


@pytest.mark.parametrize("name", IN_COLOUR)
def test_a_colour_photo_reads_the_same_however_it_was_saved(read, name):
    assert difference(read(IN_COLOUR[name]), QUARTERS) < 4


@pytest.mark.parametrize("name", IN_GREY)
def test_a_grey_photo_reads_the_same_however_it_was_saved(read, name):
    assert difference(read(IN_GREY[name]), GREY) < 1


@pytest.mark.parametrize("format_name", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_as_its_tag_says(read, format_name, orientation):
    shown = PIL.ImageOps.exif_transpose(
        PIL.Image.open(io.BytesIO(saved(QUARTERS, "PNG", exif=tagged(orientation))))
    )
    assert difference(read(saved(QUARTERS, format_name, exif=tagged(orientation))), shown) < 4


def test_what_is_transparent_is_white(read):
    assert (read(saved(PIL.Image.new("RGBA", (8, 8), (10, 20, 30, 0)), "PNG")) == 255).all()


WHOLE = {name: saved(GRAINY, name) for name in ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")}
WHOLE |= {"progressive": saved(GRAINY, "JPEG", progressive=True), "HEIC": HEIC.read_bytes()}


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.97])
def test_a_photo_that_is_cut_short_is_refused(read, name, share):
    with pytest.raises(HemlightError, match="cut short"):
        read(WHOLE[name][: int(share * len(WHOLE[name]))])


DAMAGE = {
    "never filled": lambda content, half: content[:half] + bytes(half),
    "closed by a repair tool": lambda content, half: content[:half] + content[-2:],
    "a block lost": lambda content, half: content[:half] + content[half + 4096 :],
    "a block blank": lambda content, half: content[:half] + bytes(4096) + content[half + 4096 :],
}


@pytest.mark.parametrize("name", ["JPEG", "PNG"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_photo_that_has_lost_pixels_is_refused(read, name, damage):
    with pytest.raises(HemlightError, match="damaged"):
        read(DAMAGE[damage](WHOLE[name], len(WHOLE[name]) // 2))


@pytest.mark.parametrize("side", [9000, 65_000])
def test_too_many_pixels_are_refused_from_the_header(read, side):
    sizes = JPEG.index(b"\xff\xc0") + 5
    with pytest.raises(HemlightError, match="80 megapixels"):
        read(JPEG[:sizes] + 2 * side.to_bytes(2) + JPEG[sizes + 4 :])


def test_too_large_a_file_is_refused(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 1_000_000 + 1)
    with pytest.raises(HemlightError, match="300 MB"):
        read_photo(tmp_path / "huge.jpg")


def test_a_pipe_is_held_to_the_limit_too(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[bytes(1_000_001)], daemon=True).start()
    with pytest.raises(HemlightError, match="1 MB"):
        read_file(pipe, 1)


def test_a_raw_files_preview_is_not_taken_for_the_photo(read):
    with pytest.raises(HemlightError, match="raw file"):
        read(saved(QUARTERS, "TIFF", tiffinfo={254: 1}), "shirt.dng")


def test_postscript_is_never_run(read):
    with pytest.raises(HemlightError, match="not a photo"):
        read(saved(QUARTERS, "EPS"))
