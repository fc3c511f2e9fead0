import json
import re
import sys
from pathlib import Path

import pytest

from hemlight.cli import main
from hemlight.errors import HemlightError
from hemlight.station.doctor import Doctor
from hemlight.station.settings import read_settings

EXAMPLE = Path(__file__).parents[2] / "deploy" / "box.toml"
LAMPS = {"pass": "green", "fail": "red", "recheck": "amber"}


def test_the_demo_prints_what_the_pins_showed(capsys):
    assert main(["demo", "--json", "--count", "3", "--seed", "2"]) in (0, 1, 3)
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["lamp"] for line in lines] == [LAMPS[line["verdict"]] for line in lines]
    assert [line["truth"] in ("pass", "fail") for line in lines] == [True] * 3


def test_without_a_pi_nothing_falls_back_to_simulation(tmp_path, folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    assert main(["doctor", "--config", str(EXAMPLE), "--data", str(tmp_path)]) == 2
    assert main(["doctor", "--config", str(EXAMPLE), "--data", str(folder)]) == 2
    assert main(["doctor", "--simulate", str(tmp_path)]) == 2
    errors = capsys.readouterr().err
    assert all(
        cause in errors for cause in ("picamera2 cannot", "holds a simulated", "no simulated")
    )


@pytest.mark.parametrize(
    ("broken", "failed"),
    [
        (None, []),
        ("strip_dead", ["raking light"]),
        ("arm_stalls", ["arm", "raking light"]),
        ("camera_absent", ["camera", "exposure", "top light", "set-up", "raking light"]),
    ],
)
def test_the_doctor_names_the_broken_part(start, broken, failed):
    box = start()
    box.worker.wait(10, lambda: box.station.rig.arm_ready)
    box.world.arm_steps = 300  # as if pushed while the power was off
    box.worker.clock.sleep(0.1)
    if broken:
        setattr(box.world, broken, True)
    findings = list(Doctor(box.station, None).findings())
    assert [one.part for one in findings if one.result == "FAILED"] == failed


def test_the_doctor_sees_a_pedal_and_misses_a_guard_that_never_opens(box):
    def tell(request):
        box.world.pedal_down = "pedal" in request

    results = {one.part: one.result for one in Doctor(box.station, tell).findings()}
    assert (results["pedal"], results["guard"]) == ("ok", "FAILED")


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
