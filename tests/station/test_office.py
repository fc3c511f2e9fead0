"""A supervisor's week: set-up, styles, trials and repeatability."""

import contextlib
import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from hemlight.cli import main
from hemlight.errors import HemlightError
from hemlight.garment.model import read_model
from hemlight.model.bundle import write_bundle
from hemlight.simulator.rig.box import BARCODE, CONFIGURATION, STYLE, SimulatedBox
from hemlight.simulator.rig.line import Line
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.drafts import Draft
from hemlight.station.repeatability import spreads
from hemlight.station.styles import Styles


def test_a_new_box_is_set_up_from_the_board_and_then_reads_its_template(tmp_path):
    with contextlib.closing(SimulatedBox(tmp_path, CONFIGURATION.read_text())) as box:
        assert box.worker.lamp() == "fault"
        places = [(0.5, 0.5), (0.2, 0.25), (0.8, 0.75), (0.8, 0.25), (0.2, 0.75)]
        for seed, (place, tilt) in enumerate((one, tilt) for tilt in (0, 30) for one in places):
            box.world.lay(Scene("board", seed, board_place=place, board_tilt=tilt))
            box.worker.wait(0.3)
            box.set_up.board_view(lying=not tilt)
        box.set_up.finish_board()
        box.world.lay(Scene(Shirt()))
        with pytest.raises(HemlightError, match="not bare"):
            box.set_up.empty_table()
        box.worker.clear(0.3)
        box.set_up.empty_table()
        box.start_shift()
        assert box.station.shift.check.errors_mm == pytest.approx([0, 0], abs=0.7)
        assert box.station.view.calibration.sensor.size == (2304, 1296)
        assert box.station.state.prompt == "open_lot"


def test_a_trial_shows_the_bias_and_its_release_takes_it_off(box, shirt, monkeypatch):
    assert box.inspect(shirt)[0] == "green"
    box.worker.clear(0.3)
    box.office.save_style(Draft("New", "tshirt", "chart.csv"))
    box.desk.choose("New", "M")
    assert box.inspect(shirt)[0] == "amber"
    assert (box.station.state.last.verdict, box.station.state.counts) == ("pass", {"pass": 1})
    box.worker.clear(0.3)
    with pytest.raises(HemlightError, match="tape 10 garments first, for chest, length"):
        box.office.release("New")

    settle, rng = type(box.desk).settle, np.random.default_rng(0)

    def with_a_long_tape(desk, number, tapes):
        return settle(desk, number, tapes | {"chest": f"{float(tapes['chest']) + 8}"})

    monkeypatch.setattr(type(box.desk), "settle", with_a_long_tape)
    box.run_trial(Line({"chest": 6.0}).shirts(rng, bad_share=0), rng)
    assert box.world.rises[box.settings.lamps.green] == 1
    box.office.release("New")
    lamp, inspection = box.inspect(shirt)
    assert lamp == "green"
    trial = box.station.shift.records.in_trial("New", inspection.terms.model)
    first, *taped = [one.findings for one in trial if one is trial[0] or one.findings.tapes]
    bias_mm = np.mean([one.measures["chest"].value_mm - one.tapes["chest"] for one in taped])
    released_mm = inspection.findings.measures["chest"].value_mm
    assert bias_mm == pytest.approx(-8, abs=2)
    assert released_mm == pytest.approx(first.measures["chest"].value_mm - bias_mm, abs=0.3)
    assert inspection.terms.release.supervisor == "Supervisor"


def test_a_new_model_puts_its_styles_back_in_trial(start, folder, shirt):
    model = read_model()
    tshirt = model.types["tshirt"]
    shifted = tshirt.regressions | {"chest": replace(tshirt.regressions["chest"], intercept_mm=9.0)}
    changed = replace(model, types=model.types | {"tshirt": replace(tshirt, regressions=shifted)})
    write_bundle(folder / "model.zip", {"garment": changed.members()})
    lamp, inspection = start().inspect(shirt)
    assert (lamp, inspection.purpose) == ("amber", "trial")


def test_another_way_of_measuring_puts_styles_back_in_trial(start, shirt, monkeypatch):
    monkeypatch.setattr("hemlight.station.models.REVISION", -1)
    lamp, inspection = start().inspect(shirt)
    assert (lamp, inspection.purpose) == ("amber", "trial")


def test_a_style_can_be_made_from_a_sample(box, shirt):
    box.station.choose(None)
    box.world.lay(shirt)
    box.office.style_from_sample("Sample", "T-shirt", "38", "1/2", "in")
    chest = box.station.styles.named("Sample").chart.sizes["38"]["chest"]
    assert chest.nominal_mm == pytest.approx(499, abs=8)
    assert chest.high_mm - chest.low_mm == pytest.approx(25.4)


def test_ten_layings_show_the_spread_and_count_towards_nothing(box):
    box.office.check_repeatability(True)
    for seed in range(15):
        if len(box.station.repeats) < 10:
            assert box.inspect(Scene(Shirt(), seed))[0] == "amber"
            box.worker.clear(0.2)
    layings = box.station.state.repeats
    chest = spreads(layings)[0]
    values = [one.findings.measures["chest"].value_mm for one in layings]
    assert (len(values), chest.label, box.station.state.counts) == (10, "chest", {})
    assert chest.share_of_range == pytest.approx(6 * np.std(values, ddof=1) / 90, abs=0.001)
    assert box.inspect(Scene(Shirt()))[0] == "green"


def test_a_barcode_has_one_style(box):
    with pytest.raises(HemlightError, match=f"{BARCODE} already belongs to {STYLE}"):
        box.office.save_style(Draft("Other", "tshirt", "chart.csv", barcodes={BARCODE: "S"}))


def test_a_name_cannot_reach_outside_the_folder_and_a_damaged_style_stops_no_other(box, folder):
    box.office.save_style(Draft("../../衬衫", "tshirt", "chart.csv"))
    (folder / "styles" / "torn.json").write_text('{"format": 1, "name"')
    styles = Styles(folder / "styles")
    assert set(styles.by_name) == {STYLE, "../../衬衫"}
    assert "torn.json" in styles.unreadable[0]


def test_the_style_command_moves_a_measure_and_a_running_box_takes_it_up(
    box, folder, shirt, capsys
):
    points = folder / "points.toml"
    points.write_text('format = 1\n[measures]\nchest = { between = ["neck_left", "neck_right"] }')
    options = ["--type=tshirt", f"--chart={folder / 'usb' / 'chart.csv'}", f"--data={folder}"]
    assert main(["style", "Moved", *options, "--barcode", "a=b=m", "--points", str(points)]) == 0
    assert "% amber" in capsys.readouterr().out
    box.desk.scan("a=b")
    assert box.inspect(shirt)[1].findings.measures["chest"].value_mm == pytest.approx(184, abs=20)
    points.write_text('format = 1\n[measures]\nchest = { between = ["elbow", "neck_right"] }')
    assert main(["style", "Moved", *options, "--points", str(points)]) == 2
    assert "elbow" in capsys.readouterr().err


def test_a_chart_that_is_changed_from_a_shell_holds_from_the_next_garment(box, folder, shirt):
    (chart := folder / "new.csv").write_text("POM (cm),Tol,M\nChest,1,40\n")
    assert main(["style", STYLE, "--type=tshirt", f"--chart={chart}", f"--data={folder}"]) == 0
    assert box.inspect(shirt)[0] == "red"


def test_a_style_that_is_deleted_inspects_nothing_more(box, folder, shirt):
    shutil.rmtree(folder / "styles")
    assert box.inspect(shirt) == ("fault", None)
    assert box.station.state.prompt == "choose_style"


def test_a_style_with_no_chart_grades_cloth_of_any_shape(box):
    with pytest.raises(HemlightError, match="needs a chart, or a limit"):
        box.office.save_style(Draft("Cloth", "tshirt"))
    box.office.save_style(Draft("Cloth", "tshirt", lowest_grade=3))
    box.office.release("Cloth")
    box.desk.choose("Cloth", "any")
    for grade, lamp in ((5, "green"), (1, "red")):
        box.worker.clear(0.3)
        assert box.inspect(Scene("replica", replica_grade=grade))[0] == lamp
