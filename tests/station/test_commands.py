import json
import sys
from pathlib import Path

import pytest

from hemlight.cli import main
from hemlight.station.doctor import Doctor

EXAMPLE = Path(__file__).parents[2] / "deploy" / "box.toml"
LAMPS = {"pass": "green", "fail": "red", "recheck": "amber"}


def test_the_demo_prints_what_the_pins_showed(capsys):
    status = main(["demo", "--json", "--count", "6", "--seed", "2"])
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["lamp"] for line in lines] == [LAMPS[line["verdict"]] for line in lines]
    decided = {(line["lamp"], line["truth"]) for line in lines if line["lamp"] != "amber"}
    assert (status, len(lines), decided) == (1, 6, {("green", "pass"), ("red", "fail")})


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
