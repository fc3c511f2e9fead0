import json

import cv2
import numpy as np
import pytest

from hemlight.calibration.scale import UniformScale
from hemlight.garment.model import starter_model
from hemlight.photos import write_photo
from hemlight.training.label.garments import Garments
from hemlight.training.label.server import make_app
from hemlight.training.label.specimens import Specimens

MM_PER_PX = 2
LANDMARKS = ["hem_left", "tie_left", "bib_left", "bib_right", "tie_right", "hem_right"]


def apron(number):
    """The corners of a straight-sided apron. The first is upright: 300 px long, 240 px wide."""
    hem, tie, bib = np.array([120, 100, 45]) + (number - 1) * np.array([3, -2, 1])
    corners = [(-hem, 150), (-tie, -40), (-bib, -150), (bib, -150), (tie, -40), (hem, 150)]
    return np.array(corners) @ cv2.getRotationMatrix2D((0, 0), 50 * (number - 1), 1)[:, :2] + 250


class Client:
    """The server, called as the page calls it."""

    def __init__(self, folder, actions):
        self.folder, self.app = folder, make_app(folder, actions)
        self.http = self.app.test_client()

    def post(self, action, **arguments):
        arguments.setdefault("showing", arguments.get("item"))
        return self.http.post(f"/act/{action}", json={"arguments": arguments})

    def do(self, action, **arguments):
        answer = self.post(action, **arguments)
        assert answer.status_code == 200, answer.json
        return answer.json

    def refusal(self, action, **arguments):
        """Why it was refused, after making sure that nothing was changed."""
        before = self.contents()
        answer = self.post(action, **arguments)
        assert answer.status_code == 400
        assert self.contents() == before
        return answer.json["error"]

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


class Aprons:
    """A folder of photos named 01.png, 02.png and so on."""

    landmarks = LANDMARKS

    def __init__(self, folder, count=4):
        self.folder = folder
        for number in range(1, count + 1):
            self.photograph(number)

    def photograph(self, number, name=None):
        picture = np.full((500, 500, 3), (200, 205, 200), np.uint8)
        corners = (apron(number) * 16).round().astype(np.int32)
        cv2.fillPoly(picture, [corners], (130, 60, 30), cv2.LINE_AA, shift=4)
        write_photo(self.folder / (name or f"{number:02}.png"), picture)

    def marks(self, number):
        return dict(zip(LANDMARKS, apron(number).round(2).tolist(), strict=True))

    def define(self, *labelled, more=""):
        self.write("type.toml", f'name = "apron"\nlandmarks = {json.dumps(LANDMARKS)}\n{more}')
        rows = [
            {"photo": f"{number:02}.png", "landmarks": self.marks(number)} for number in labelled
        ]
        self.write("landmarks.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
        return self

    def write(self, name, text, encoding="utf-8"):
        (self.folder / name).write_bytes(text.encode(encoding))

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def open(self, has_scale=True):
        scale = UniformScale(MM_PER_PX) if has_scale else None
        return Client(self.folder, Garments(self.folder, starter_model(), scale))


@pytest.fixture
def aprons(tmp_path):
    return Aprons(tmp_path / "aprons")


@pytest.fixture
def specimens(tmp_path):
    """A replica, a graded specimen, and three with no grade."""
    noise = np.random.default_rng(0).integers(100, 200, (2, 60, 80), np.uint8)
    for folder in ("SA-3", "sa 4/001", "s2", "ungraded/s3", "s4/first", "s4/second"):
        for angle, picture in zip((0, 90), noise, strict=True):
            write_photo(tmp_path / folder / f"light_{angle:03}.png", picture)
    return Client(tmp_path, Specimens(tmp_path))
