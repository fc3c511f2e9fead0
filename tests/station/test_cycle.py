"""A worker's day, judged from the pins and the records."""

import pytest
from msgspec.structs import replace

from hemlight.errors import HemlightError
from hemlight.simulator.rig.box import BARCODE
from hemlight.simulator.rig.world import Scene, Shirt

PEDAL_ONLY = ("pedal = 4", "pedal = 4\nautomatic = false")
ARM = "[light.arm]\nstrip = 13\nstep = 20\ndirection = 21\nenable = 5\nhome = 6\nfar = 7\nguard = 8"


def lot_of(box):
    return box.station.shift.records.of_lot(box.station.shift.lot)


def test_a_good_garment_is_green_until_it_leaves_and_is_counted_once(box, shirt):
    assert box.inspect(shirt)[0] == "green"
    box.worker.wait(3)
    assert box.world.levels[box.settings.plc.passed]
    assert box.world.rises[box.settings.lamps.green] == 1
    box.worker.clear(0.3)
    assert box.worker.lamp(0.5) is None
    assert [(one.lamp, one.operator) for one in lot_of(box)] == [("pass", "Operator 1")]


def test_a_wrong_label_is_red_and_names_the_size_that_fits(start, shirt):
    lamp, inspection = start(barcode="TEE-L").inspect(shirt)
    assert (lamp, inspection.ruling.fits) == ("red", ("M",))
    assert "chest is" in inspection.ruling.reasons[0]
    assert "mm too small" in inspection.ruling.reasons[0]


def test_the_record_is_on_the_disk_before_the_lamp_lights(box, shirt, monkeypatch):
    exchange, rows_at_green = box.time.exchange, []

    def watched(orders):
        if orders.signal == "pass":
            rows_at_green.append(len(lot_of(box)))
        return exchange(orders)

    monkeypatch.setattr(box.time, "exchange", watched)
    box.inspect(shirt)
    assert rows_at_green[0] == 1


def test_it_waits_while_a_hand_is_in_view(box, shirt):
    box.world.lay(replace(shirt, hand=True))
    assert box.worker.lamp(2) is None
    assert box.station.state.prompt == "hands_off"
    assert box.worker.show(shirt) == "green"


def test_green_does_not_pass_to_a_garment_that_is_slid_into_its_place(box, shirt):
    box.inspect(shirt)
    box.world.lay(Scene(Shirt({"length": 90}), seed=5))
    box.worker.wait(0.3)
    assert box.worker.lamp(2) is None


def test_a_pedal_fires_once_however_it_bounces(start, shirt):
    box = start(PEDAL_ONLY)
    box.world.lay(shirt)
    assert box.worker.lamp(1) is None
    for index in range(13):
        box.time.after(
            0.025 * index, lambda down=index % 2 == 0: setattr(box.world, "pedal_down", down)
        )
    assert box.worker.lamp() == "green"
    box.worker.wait(1)
    assert len(lot_of(box)) == 1


def test_a_second_press_is_another_attempt_and_leaves_the_counts(box, shirt):
    _, first = box.inspect(shirt)
    box.worker.press_pedal()
    box.worker.wait(1)
    assert [one.first for one in lot_of(box)] == [None, first.number]
    assert box.station.state.counts == {"pass": 1}


def swap(box, scene):
    """With the table never empty."""
    for one in (replace(scene, hand=True), scene):
        box.world.lay(one)
        box.worker.wait(0.5)
    box.worker.press_pedal()
    box.worker.wait(1)


@pytest.mark.parametrize("dye", ["navy", "white"])
def test_a_garment_that_is_slid_in_is_no_second_attempt_at_the_last(box, shirt, dye):
    box.inspect(shirt)
    swap(box, Scene(Shirt({"length": 60}, dye=dye)))
    assert [(one.first, one.lamp) for one in lot_of(box)] == [(None, "pass"), (None, "fail")]
    assert box.station.state.counts == {"pass": 1, "fail": 1}


def test_a_garment_that_is_handled_is_the_same_one_only_if_the_worker_says_so(start, shirt):
    box = start(PEDAL_ONLY, barcode="TEE-L")
    swap(box, shirt)
    swap(box, shirt)
    box.desk.lay_again(second := box.station.state.last.number)
    swap(box, shirt)
    assert [one.first for one in lot_of(box)] == [None, None, second]


def test_a_garment_laid_again_is_linked_and_the_next_is_not(box, shirt):
    lamp, folded = box.inspect(replace(shirt, thing=Shirt(), shift_mm=500))
    assert (lamp, folded) == (None, None)  # it crosses the edge of the view, as an arm would
    box.worker.press_pedal()
    assert box.worker.lamp() == "amber"
    first = box.station.state.last
    assert first.ruling.advice == "lay_again"
    box.world.lay(shirt)
    box.worker.wait(2)
    box.worker.clear(0.3)
    box.inspect(shirt)
    assert [(one.first, one.lamp) for one in lot_of(box)] == [
        (None, "recheck"),
        (first.number, "pass"),
        (None, "pass"),
    ]


def test_an_unknown_barcode_never_reuses_the_last_style(box, shirt):
    box.desk.scan("no such code")
    assert box.inspect(shirt) == ("fault", None)
    assert box.station.state.prompt == "unknown_barcode"
    box.desk.scan(BARCODE)
    assert box.worker.wait(1, lambda: box.world.levels[box.settings.lamps.green])


def test_a_badge_keeps_the_style_and_a_lots_ticket_does_not(box):
    box.desk.scan("OP:17")
    assert (box.station.shift.operator, box.station.choice.size) == ("17", "M")
    box.desk.scan("LOT:B 7")
    assert (box.station.shift.lot, box.station.choice) == ("B 7", None)


def test_what_lay_there_before_a_restart_is_not_counted_again(start, shirt):
    start().inspect(shirt)
    box = start()
    assert box.worker.lamp(2) is None
    assert (len(lot_of(box)), box.station.state.prompt) == (1, "take_off")


@pytest.mark.parametrize(
    ("beyond_cm", "verdict", "lamp"), [(-0.3, "pass", "green"), (0.3, "fail", "red")]
)
def test_a_tape_settles_an_amber(box, in_doubt, beyond_cm, verdict, lamp):
    tape_cm = in_doubt.terms.limits["chest"].high_mm / 10 + beyond_cm
    box.desk.settle(in_doubt.number, {"chest": f"{tape_cm:.2f}".replace(".", ",")})
    box.worker.wait(0.1)
    assert box.worker.lamp() == lamp
    assert [(one.first, one.verdict) for one in lot_of(box)] == [
        (None, "recheck"),
        (in_doubt.number, verdict),
    ]


def test_a_tape_is_refused_in_the_wrong_unit_or_for_a_sure_measure(box, in_doubt):
    with pytest.raises(HemlightError, match="far from what the camera saw"):
        box.desk.settle(in_doubt.number, {"chest": "19 5/8"})
    with pytest.raises(HemlightError, match="only these can be taped: chest"):
        box.desk.settle(in_doubt.number, {"left length": "68"})


def test_a_tape_lights_nothing_once_the_garment_has_gone(box, in_doubt):
    box.worker.clear()
    box.desk.settle(in_doubt.number, {"chest": "48"})
    assert box.worker.lamp(1) is None
    assert box.station.state.last.verdict == "pass"


def test_a_tape_lights_nothing_for_the_template(box, in_doubt):
    box.worker.clear(0.3)
    box.desk.start_shift()
    box.world.lay(Scene("template"))
    box.worker.wait(2)
    with pytest.raises(HemlightError, match="no longer the last"):
        box.desk.settle(in_doubt.number, {"chest": "48"})
    assert box.worker.lamp(1) is None


def test_a_run_of_ambers_names_its_cause(box, in_doubt, shirt):
    for cause in (None, "chest"):
        box.worker.clear(0.3)
        box.inspect(shirt)
        assert box.station.state.cause_of_ambers == cause
    box.office.teach("Vest")
    box.worker.wait(0.2)
    assert box.station.state.cause_of_ambers is None


@pytest.mark.parametrize(
    "light",
    [(), [("far = 7\n", "")], [(ARM, ""), ("top = 12", "top = 12\nstrips = [13, 16, 19, 20]")]],
    ids=["arm", "arm with one switch", "strips"],
)
def test_smoothness_decides_too(start, light):
    box = start(*light, lowest_grade=3.0)
    assert box.inspect(Scene(Shirt(grade=4.5)))[0] == "green"
    box.worker.clear(0.3)
    lamp, inspection = box.inspect(Scene(Shirt(grade=1.5, dye="stripes")))
    assert (lamp, inspection.ruling.causes) == ("red", ("smoothness",))
    assert box.world.lost_steps == 0


def test_a_box_with_no_raking_light_asks_for_the_grade(start, shirt):
    box = start((ARM, ""), lowest_grade=3.0)
    lamp, inspection = box.inspect(shirt)
    assert (lamp, inspection.ruling.causes) == ("amber", ("smoothness",))
    box.desk.settle(inspection.number, {"smoothness": "3.5"})
    assert box.station.last[0].verdict == "pass"


def test_a_scale_that_is_not_anchored_cannot_light_green(start, folder, shirt):
    (folder / "smoothness.zip").unlink()
    lamp, inspection = start(lowest_grade=3.0).inspect(shirt)
    assert lamp == "amber"
    assert "not been anchored" in inspection.ruling.reasons[0]


def test_a_garment_that_moves_during_the_sweep_is_rechecked(grading_box, shirt):
    box = grading_box
    box.worker.wait(10, lambda: box.station.rig.arm_ready)
    box.time.after(1.6, lambda: box.world.lay(replace(shirt, shift_mm=6)))
    lamp, inspection = box.inspect(shirt)
    assert (lamp, inspection.ruling.reasons) == ("amber", ("garment moved during the sweep",))


def test_opening_the_guard_spoils_the_sweep_and_the_arm_homes_afterwards(grading_box, shirt):
    box = grading_box
    box.worker.wait(10, lambda: box.station.rig.arm_ready)
    box.time.after(1.6, lambda: setattr(box.world, "guard_open", True))
    assert box.inspect(shirt)[1].ruling.reasons == ("guard was opened during the sweep",)
    box.worker.clear(0.3)
    assert box.inspect(shirt) == (None, None)
    assert box.station.state.prompt == "close_guard"
    box.world.guard_open = False
    assert box.worker.lamp() == "green"


def test_red_outlasts_a_hand_but_not_another_garment(start, shirt):
    box = start(barcode="TEE-L")
    box.inspect(shirt)
    for scene, is_lit in ((replace(shirt, hand=True), True), (Scene(Shirt(dye="navy")), False)):
        box.world.lay(scene)
        box.worker.wait(0.4)
        assert box.world.levels[box.settings.plc.failed] == is_lit
