import re
from pathlib import Path

import pytest

from hemlight.errors import HemlightError
from hemlight.station.settings import read_settings

EXAMPLE = Path(__file__).parents[2] / "deploy" / "box.toml"


@pytest.mark.parametrize(
    "left_out", ["strips", r"\[light.arm\]|strip |step|direction|enable|home|far|guard"]
)
def test_the_example_is_valid_with_its_options_switched_on(tmp_path, left_out):
    text = re.sub(rf"(?m)^# (?!{left_out})(?=\[|\w+ = )", "", EXAMPLE.read_text())
    (tmp_path / "box.toml").write_text(text)
    settings = read_settings(tmp_path / "box.toml")
    assert (settings.light.angles, settings.plc.passed) == ((0, 90, 180, 270), 9)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_configuration_reads_however_an_editor_saved_it(tmp_path, encoding):
    (tmp_path / "box.toml").write_text(
        f"# Línea 2\n{EXAMPLE.read_text()}", encoding, newline="\r\n"
    )
    assert read_settings(tmp_path / "box.toml") == read_settings(EXAMPLE)


@pytest.mark.parametrize(("usual", "pasted"), [(" ", "\N{NO-BREAK SPACE}"), ("\n", "\r")])
def test_the_configuration_reads_when_pasted_from_a_page(tmp_path, usual, pasted):
    (tmp_path / "box.toml").write_bytes(EXAMPLE.read_text().replace(usual, pasted).encode())
    assert read_settings(tmp_path / "box.toml") == read_settings(EXAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("amber =", "ambre =", "unknown field `ambre` - at `lamps`"),
        ("[camera]", "[camara]", "unknown field `camara`"),
        ("red = 22", "red 22", "at line 13"),
        ("red = 22", "red = 40", "<= 27 - at `lamps.red`"),
        ("red = 22", "red = 17", "lamps.green and lamps.red are both on pin 17"),
        ("green = 17", "green = 4", "lamps.green is on pin 4, which is high while the Pi starts"),
        ("# strips =", "strips =", "needs top"),
        ("exposure_us = 10000", "exposure_us = 90000", "longer than a frame"),
        ("focus_mm = 1180", "focus_mm = nan", "camera.focus_mm"),
        ("format = 1", "format = 2", "format 2"),
    ],
)
def test_a_mistake_in_the_configuration_is_named(tmp_path, old, new, message):
    (tmp_path / "box.toml").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(HemlightError, match=message):
        read_settings(tmp_path / "box.toml")
