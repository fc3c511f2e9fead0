import io
import json

import cv2
import numpy as np
import PIL.Image
import pytest

from hemlight.cli import main
from hemlight.photos import read_photo


@pytest.fixture
def photo(table, tmp_path):
    path = tmp_path / "a.png"
    cv2.imwrite(str(path), table.photo())
    return path


@pytest.fixture
def run(table, capsys):
    def run(*words):
        status = main(["measure", *map(str, words), "--mm-per-px", str(table.mm_per_px), "--json"])
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_json_has_the_documented_fields(run, photo, table):
    status, [line] = run(photo)
    assert status == 0
    assert list(line) == ["photo", "type", "verdict", "reasons", "landmarks", "measures"]
    assert (line["photo"], line["type"], line["verdict"]) == (str(photo), "tshirt", None)
    assert line["measures"]["hem"]["value_mm"] == pytest.approx(
        table.garment().truth_mm["hem"], abs=3
    )


def test_a_bad_photo_gets_its_line_and_the_others_are_done(run, photo, table, tmp_path):
    cv2.imwrite(str(empty := tmp_path / "empty.png"), table.empty())
    status, lines = run(tmp_path / "missing.jpg", empty, photo)
    assert status == 2
    assert "missing.jpg" in lines[0]["error"]
    assert [line["verdict"] for line in lines[1:]] == ["recheck", None]
    assert run(empty, photo)[0] == 3


@pytest.mark.parametrize(
    ("off_mm", "verdict", "status"), [(0, "pass", 0), (40, "fail", 1), (13, "recheck", 3)]
)
def test_a_chart_gives_the_verdict(run, photo, table, tmp_path, off_mm, verdict, status):
    chart = tmp_path / "chart.csv"
    chart.write_text(
        f"Measure (mm),Tol,M\nHem width,13,{table.garment().truth_mm['hem'] + off_mm:.0f}\n"
    )
    found, [line] = run(photo, "--type", "T-Shirt", "--chart", chart, "--size", "m")
    assert (line["verdict"], found) == (verdict, status)


def test_a_mistake_that_all_photos_share_gives_each_its_line(run, photo):
    status, lines = run(photo, "other.jpg", "--chart", "absent.csv", "--size", "M", "--type=tshirt")
    assert (status, [line["photo"] for line in lines]) == (2, [str(photo), "other.jpg"])
    assert all("absent.csv" in line["error"] for line in lines)


def test_twelve_bits_in_a_sixteen_bit_file_are_named_as_the_cause(run, table, tmp_path):
    cv2.imwrite(str(deep := tmp_path / "deep.png"), table.photo().astype(np.uint16) * 16)
    status, [line] = run(deep)
    assert status == 3
    assert "12 bits" in line["reasons"][0]


def test_a_name_that_the_terminal_cannot_show_is_escaped(photo, monkeypatch):
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["measure", str(photo.rename(photo.with_stem("衫")))]) == 0
    terminal.flush()
    assert b"\\u886b.png:" in terminal.buffer.getvalue()


def test_overlays_of_photos_with_one_name_are_all_kept(run, photo, table, tmp_path):
    (tmp_path / "other").mkdir()
    cv2.imwrite(str(twin := tmp_path / "other" / "a.jpg"), table.empty())
    run(photo, twin, "--overlay", tmp_path / "out")
    first, second = (read_photo(tmp_path / "out" / f"a.overlay{end}.jpg") for end in ("", "-2"))
    assert (cv2.absdiff(first, table.photo()) > 60).mean() > 0.003
    assert (second[100:] > 150).all()


def test_text_output_gives_each_measure_in_millimetres(photo, table, capsys):
    assert main(["measure", str(photo), "--mm-per-px", str(table.mm_per_px)]) == 0
    rows = capsys.readouterr().out.splitlines()
    assert rows[1].strip() == "tshirt"
    assert [row.endswith("mm") for row in rows[2:]] == [True] * 8


def turned_by_exif(picture, path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    picture.transpose(PIL.Image.Transpose.ROTATE_90).save(path, "JPEG", exif=exif, quality=95)


SAVERS = {
    "turned.JPG": turned_by_exif,
    "grey 16-bit.png": lambda picture, path: PIL.Image.fromarray(
        np.asarray(picture.convert("L"), np.uint16) * 257
    ).save(path),
    "рубашка.png": lambda picture, path: picture.convert("RGBA").save(path),
    "palette.png": lambda picture, path: picture.quantize().save(path),
    "print.tif": lambda picture, path: picture.convert("CMYK").save(path),
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_photo_as_people_save_it_gives_the_same_landmarks(run, photo, tmp_path, name):
    SAVERS[name](PIL.Image.open(photo), tmp_path / name)
    _, (clean, saved) = run(photo, tmp_path / name)
    for landmark, point in clean["landmarks"].items():
        assert saved["landmarks"][landmark] == pytest.approx(point, abs=1.5), landmark


def test_text_output_says_why_the_intervals_of_a_slanted_photo_are_wide(table, tmp_path, capsys):
    slanted = table.garment().moved(lambda points: points @ np.array([[1, 0], [0.04, 1]]))
    cv2.imwrite(path := str(tmp_path / "slanted.png"), table.photo(slanted))
    main(["measure", path, "--mm-per-px", str(table.mm_per_px)])
    assert "take the photo from straight above" in capsys.readouterr().out
