"""Photo files, as the 8-bit BGR pictures that a viewer would display."""

import contextlib
import io
import re
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import simplejpeg
from PIL.ExifTags import Base as Tag

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file

MAX_MEGAPIXELS = 80
MAX_MEGABYTES = 300

# libjpeg's other complaints are about the quirks of sound cameras, such as a few bytes of padding.
_LOST_PIXELS = re.compile(
    r"[Pp]remature end|bad \w+ code|instead of RST|\d\d extraneous bytes before marker 0xd\d"
)
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError)
_SIDEWAYS = (5, 6, 7, 8)
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # OpenCV's code for each EXIF orientation


def read_photo(path: Path, behind: str = "white") -> Image:
    """Decode a photo, turned as its EXIF tag says. A damaged or cut-short file is refused.

    `behind` is the colour of whatever is transparent.
    """
    too_large = f"{path} has more than the limit of {MAX_MEGAPIXELS} megapixels"
    content = read_file(path, MAX_MEGABYTES)
    try:
        with _opened(content) as photo:
            if photo.format == "EPS":  # a program, which Pillow would hand to Ghostscript
                raise PIL.UnidentifiedImageError
            if photo.width * photo.height > MAX_MEGAPIXELS * 1_000_000:
                raise HemlightError(too_large)
            if photo.format == "TIFF" and photo.getexif().get(Tag.NewSubfileType, 0) & 1:
                raise HemlightError(f"{path} is a raw file, with only a preview: export it first")
            return _decoded(photo, content, behind)
    except PIL.Image.DecompressionBombError as error:
        raise HemlightError(too_large) from error
    except PIL.UnidentifiedImageError as error:
        raise HemlightError(f"{path} is cut short, or not a photo in a known format") from error
    except _DAMAGE as error:
        raise HemlightError(f"{path} is damaged or cut short: {error}") from error


def orientation_of(path: Path) -> int | None:
    """Its EXIF orientation, if it has one. It is for `read_photo` to name any damage."""
    if not path.is_file():  # a pipe can be read only once
        return None
    with (
        contextlib.suppress(PIL.Image.DecompressionBombError, *_DAMAGE),
        _opened(read_file(path, MAX_MEGABYTES)) as photo,
    ):
        of_heic = photo.info.get("original_orientation")
        found: int | None = of_heic or photo.getexif().get(Tag.Orientation)
        return found if found in range(1, 9) else None
    return None


def write_photo(path: Path, image: Image) -> None:
    """Save a picture in the format that the path's extension names."""
    write_file(path, cv2.imencode(path.suffix, image)[1].tobytes())


def _opened(content: bytes) -> PIL.Image.Image:
    if content[4:8] == b"ftyp":
        import pi_heif  # takes as long to load as a JPEG takes to decode

        pi_heif.register_heif_opener()
    return PIL.Image.open(io.BytesIO(content))


def _decoded(photo: PIL.Image.Image, content: bytes, behind: str) -> Image:
    if photo.format in ("JPEG", "MPO"):
        try:  # Pillow is slower, and makes up the pixels that a damaged JPEG lacks
            picture = simplejpeg.decode_jpeg(content, "BGR")
            if photo.mode != "CMYK":
                return _upright(picture, photo.getexif().get(Tag.Orientation))
        except ValueError as error:
            if _LOST_PIXELS.search(str(error)):
                raise
    elif photo.format == "PNG" and photo.mode == "RGB" and not photo.has_transparency_data:
        # In under half of Pillow's memory, which matters for the box's own empty table.
        if (decoded := cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)) is None:
            raise ValueError("its pixels cannot be decoded")
        return decoded
    PIL.ImageOps.exif_transpose(photo, in_place=True)
    return _as_bgr(photo, behind)


def _upright(picture: Image, orientation: int | None) -> Image:
    if orientation in _SIDEWAYS:
        picture = cv2.transpose(picture)
    return cv2.flip(picture, _FLIPS[orientation], picture) if orientation in _FLIPS else picture


def _as_bgr(photo: PIL.Image.Image, behind: str) -> Image:
    if photo.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey
        grey: Image = (np.asarray(photo) >> 8).astype(np.uint8)
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    if photo.has_transparency_data:
        backing = PIL.Image.new("RGBA", photo.size, behind)
        photo = PIL.Image.alpha_composite(backing, photo.convert("RGBA"))
    if photo.mode != "RGB":
        photo = photo.convert("RGB")
    return np.frombuffer(photo.tobytes("raw", "BGR"), np.uint8).reshape(photo.height, -1, 3)
