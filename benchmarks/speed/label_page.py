"""What someone waits for on the labelling page, asked of the real server over HTTP."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from benchmarks.speed.timing import HEMLIGHT, Row

TURNS = 9


def rows(folder: Path) -> Iterator[Row]:
    photos = sorted(path.name for path in folder.glob("*.jpg"))[-TURNS:]
    start = time.perf_counter()
    command = [HEMLIGHT, "label", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = HTTPConnection(re.search(r"//([\d.:]+)/", server.stdout.readline())[1])
            _act(page, "state")
            yield Row("`label` on them, to its first answer", time.perf_counter() - start)
            turning = [
                _act(page, "state", showing=photo) + _seconds(page, f"/picture?path={photo}")
                for photo in photos
            ]
            yield Row("The label page: turning to a photo", median(turning))
            taping = [
                _act(page, "tape", showing=photo, item=photo, name="hem", text="60", unit="cm")
                + _act(page, "undo", showing=photo)
                for photo in photos
            ]
            yield Row("The label page: saving a change, or undoing it", median(taping) / 2)
        finally:
            server.terminate()


def _act(page: HTTPConnection, action: str, **arguments: str) -> float:
    return _seconds(page, f"/act/{action}", json.dumps({"arguments": arguments}))


def _seconds(page: HTTPConnection, path: str, body: str | None = None) -> float:
    start = time.perf_counter()
    page.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    response = page.getresponse()
    answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path}: {answer.decode()}")
    return time.perf_counter() - start
