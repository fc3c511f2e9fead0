"""Photo files, as the 8-bit BGR pictures that a viewer would display."""

import io
from pathlib import Path

import cv2
import numpy as np
import pi_heif
import PIL.Image
import PIL.ImageOps

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file

MAX_MEGAPIXELS = 80
MAX_MEGABYTES = 300

pi_heif.register_heif_opener()


def read_photo(path: Path) -> Image:
    """Decode a photo, turned as its EXIF tag says. A damaged or cut-short file is refused."""
    too_large = f"{path} has more than the limit of {MAX_MEGAPIXELS} megapixels"
    try:
        with PIL.Image.open(io.BytesIO(read_file(path, MAX_MEGABYTES))) as photo:
            if photo.width * photo.height > MAX_MEGAPIXELS * 1_000_000:
                raise HemlightError(too_large)
            PIL.ImageOps.exif_transpose(photo, in_place=True)
            return _as_bgr(photo)
    except PIL.Image.DecompressionBombError as error:
        raise HemlightError(too_large) from error
    except PIL.UnidentifiedImageError as error:
        raise HemlightError(f"{path} is not a photo in a known format") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise HemlightError(f"{path} is damaged or cut short: {error}") from error


def write_photo(path: Path, image: Image) -> None:
    """Save a picture in the format that the path's extension names."""
    write_file(path, cv2.imencode(path.suffix, image)[1].tobytes())


def _as_bgr(photo: PIL.Image.Image) -> Image:
    if photo.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey
        grey: Image = (np.asarray(photo) >> 8).astype(np.uint8)
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    if photo.has_transparency_data:
        white = PIL.Image.new("RGBA", photo.size, "white")
        photo = PIL.Image.alpha_composite(white, photo.convert("RGBA"))
    if photo.mode != "RGB":
        photo = photo.convert("RGB")
    return np.frombuffer(photo.tobytes("raw", "BGR"), np.uint8).reshape(photo.height, -1, 3)
