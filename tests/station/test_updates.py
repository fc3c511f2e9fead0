"""Updates on a box in virtual time. test_network.py has the real processes and the real sshd."""

import contextlib
import errno
import io
import itertools
import os
import shutil
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from hemlight.cli import main
from hemlight.errors import HemlightError
from hemlight.garment.model import starter_model
from hemlight.model import samples
from hemlight.model.bundle import pack, read_sections
from hemlight.model.signed import sign
from hemlight.simulator.rig.box import BARCODE, STYLE, SimulatedBox
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.smoothness import Optics, load_model
from hemlight.spec.style import Release
from hemlight.spec.trial import Bias
from hemlight.station import inspector
from hemlight.station.site import Folder
from hemlight.station.updates import gate, intake, ledger, probation, updater
from hemlight.station.updates.keys import Keys
from hemlight.station.updates.ledger import read_page
from hemlight.station.updates.messages import UNDER_WAY
from hemlight.station.updates.vetting import FORMATS, vet
from hemlight.training.boxes.signing import sendable
from hemlight.training.boxes.workstation import Workstation
from tests.model.test_bundle import archive
from tests.station.pushing import bundle, files, style, tshirts

TICKETS = itertools.count()


class InThisProcess:
    """In place of the child, whose start would take most of each test's time."""

    def __init__(self, case):
        self.result, self.close = lambda: vet(case), lambda: None


@pytest.fixture(autouse=True)
def workstation(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HEMLIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(updater, "Vetting", InThisProcess)
    Keys(Folder(folder)).add((workstation := Workstation()).ensure_key())
    return workstation


@pytest.fixture(scope="module")
def longer(tmp_path_factory):
    """Sections in which chests read 9 mm longer, with a new style."""
    path = tmp_path_factory.mktemp("b") / "site.hemlight"
    return sendable(bundle(path, tshirts(9), style(barcodes={"POLO": "M"})))


@pytest.fixture
def signed(workstation):
    def signing(sections, sequence=None, formats=FORMATS, key=workstation.key):
        content = sections if isinstance(sections, bytes) else pack(sections)
        return sign(content, "site", sequence or workstation.next_sequence(), formats, key)

    return signing


@pytest.fixture
def of(tmp_path):
    return lambda *contents, **more: sendable(bundle(tmp_path / "other", *contents, **more))


def send(box, content, verb="push"):
    """As the gate does. Returns a way to ask what has come of it."""
    (inbox := box.station.folder.inbox).mkdir(parents=True, exist_ok=True)
    (inbox / f"{(ticket := str(next(TICKETS)))}.{verb}").write_bytes(content)
    return lambda: {one.ticket: one for one in read_page(box.station.folder).events}.get(ticket)


def push(box, content, verb="push"):
    event = send(box, content, verb)
    assert box.worker.wait(600, lambda: event() and event().outcome not in UNDER_WAY)
    return event()


def back(box):
    return push(box, box.station.updates.in_service.encode(), "back")


def inspected(box, seed=0):
    lamp, inspection = box.inspect(Scene(Shirt(), seed))
    box.worker.clear()
    return lamp, inspection


def test_an_update_waits_for_a_clear_table_and_the_next_verdict_names_it(
    box, signed, longer, shirt
):
    _, before = box.inspect(shirt)
    event = send(box, signed(longer))
    box.worker.wait(1)
    assert (event().outcome, box.worker.lamp()) == ("waiting", "green")
    box.worker.clear()
    lamp, after = box.inspect(shirt)
    assert (event().outcome, lamp, after.purpose) == ("in_service", "amber", "trial")
    assert (before.terms.update, after.terms.update) == ("", event().detail)
    assert after.terms.model != before.terms.model
    read_mm = (
        before.findings.measures["chest"].value_mm + before.terms.release.biases["chest"].bias_mm
    )
    assert after.findings.measures["chest"].value_mm == pytest.approx(read_mm + 9, abs=1)
    box.desk.scan("POLO")
    assert box.station.choice.style.name == "Polo"


def test_the_workstation_is_told_that_the_table_is_not_clear(
    box, signed, longer, shirt, monkeypatch
):
    monkeypatch.setattr(gate, "CLEAR_WITHIN_S", 0)
    box.inspect(shirt)
    with ThreadPoolExecutor(1) as sshd:
        request, answer = io.BytesIO(signed(longer)), io.BytesIO()
        served = sshd.submit(gate.serve, box.station.folder, "hemlight-1 push", request, answer)
        assert box.worker.wait(1e5, served.done)
    assert msgspec.json.decode(answer.getvalue())["event"]["outcome"] == "waiting"


def test_each_bad_bundle_is_refused_by_name_while_inspection_goes_on(box, signed, longer, of):
    stale = signed(longer)
    taken = signed(of(None, style("First")))
    assert push(box, taken).outcome == "in_service"
    good, held = signed(longer), files(box.folder)
    expected = msgspec.json.decode(longer["samples"][samples.EXPECTED])
    expected[0]["tshirt chest"] += 1
    misread = longer["samples"] | {samples.EXPECTED: msgspec.json.encode(expected)}
    steeper = replace(load_model().settings, optics=Optics(35))
    steeper = load_model().members() | {"model.json": msgspec.json.encode(steeper)}
    model = starter_model()
    skirts = replace(model, shared=replace(model.shared, type_names=["skirt"]))
    skirts = {"garment": replace(skirts, types={"skirt": model.types["skirt"]}).members()}
    cases = [
        ("unsigned", pack(longer), "not signed"),
        ("untrusted", signed(longer, key=Ed25519PrivateKey.generate()), "not paired"),
        ("altered", good[:-500] + bytes([good[-500] ^ 1]) + good[-499:], "content"),
        ("altered", good.replace(b'"site"', b'"sitf"'), "manifest"),
        ("cut_short", good[:-1], "ends too soon"),
        ("oversized", good + bytes(64_000_000), "64 MB"),
        ("older", stale, "a later update"),
        ("older", taken, "before"),
        ("incompatible", signed(longer, formats=FORMATS | {"garment": 2}), "garment format 2"),
        ("incompatible", signed(skirts), f"{STYLE} cannot be measured"),
        ("incompatible", signed(of(None, style(type="apron"))), "no type 'apron'"),
        ("incompatible", signed(of(None, style(barcodes={BARCODE: "M"}))), "already belongs"),
        ("incompatible", signed({"smoothness": steeper}), "35 degrees"),
        ("unsafe_path", signed(archive(("styles/../../model.zip", b"x"))), "climbs out"),
        ("damaged", signed({"garment": {"shared.json": b"{"}}), "cannot be used"),
        ("failed_samples", signed({"garment": longer["garment"]}), "no known samples"),
        ("failed_samples", signed(longer | {"samples": misread}), "tshirt chest"),
    ]
    assert box.inspect(Scene(Shirt()))[0] == "green"
    for refusal, content, words in cases:
        event = push(box, content)
        assert (event.outcome, event.refusal, words in event.detail) == ("refused", refusal, True)
        assert box.worker.lamp() == "green"
    assert files(box.folder) == held
    box.worker.clear()
    assert inspected(box)[0] == "green"
    assert push(box, good).outcome == "in_service"


@pytest.mark.parametrize(
    ("child", "limit_s", "words"),
    [
        ("import os; os.kill(os.getpid(), 9)", 60, "crashed"),
        ("import time; time.sleep(600)", 0, "took over"),
    ],
)
def test_a_child_that_crashes_or_hangs_harms_nothing(box, monkeypatch, child, limit_s, words):
    monkeypatch.setattr(updater, "Vetting", intake.Vetting)
    monkeypatch.setattr(intake, "VETTER", (sys.executable, "-c", child))
    monkeypatch.setattr(intake, "VETTING_LIMIT_S", limit_s)
    event = push(box, b"anything")
    assert (event.refusal, words in event.detail) == ("failed_samples", True)
    assert inspected(box)[0] == "green"


def test_stopped_dead_at_any_step_it_starts_with_the_old_or_the_new_whole(
    box, signed, longer, tmp_path, monkeypatch
):
    """Every write is synced before and after it takes its name, so these are all the states."""
    states, sync = [], os.fsync

    def freeze(handle):
        left_out = shutil.ignore_patterns("records.db*", "pictures", "views")
        states.append(shutil.copytree(box.folder, tmp_path / str(len(states)), ignore=left_out))
        sync(handle)

    old = files(box.folder)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", freeze)
        push(box, signed(longer))
        new = files(box.folder)
        box.time.sleep(probation.GUARDED_S)
        box.worker.wait(0.1)
        back(box)
    assert len(new) == len(old) + 2
    assert {len(files(state)) for state in states} == {len(old), len(old) + 1, len(new)}
    outcomes = []
    for state in states:
        with contextlib.closing(SimulatedBox(state)) as restarted:
            restarted.station.updates.tend()
            outcomes.append([old, new].index(files(state)))
            assert bool(restarted.station.updates.in_service) == outcomes[-1]
        assert not any(event.outcome in UNDER_WAY for event in read_page(Folder(state)).events)
    assert [kind for kind, _ in itertools.groupby(outcomes)] == [0, 1, 0]


def test_a_disk_that_fills_half_way_leaves_the_old(box, signed, longer, monkeypatch):
    old, write = files(box.folder), ledger.write_file

    def until_the_styles(path, content):
        if path.parent == box.station.folder.styles:
            raise HemlightError(os.strerror(errno.ENOSPC))
        write(path, content)

    monkeypatch.setattr(ledger, "write_file", until_the_styles)
    event = push(box, signed(longer))
    assert (event.outcome, "No space" in event.detail, files(box.folder)) == ("failed", True, old)
    assert inspected(box)[0] == "green"


def test_a_model_that_fails_on_a_garment_is_replaced_and_the_garment_still_inspected(
    box, signed, longer, shirt, monkeypatch
):
    push(box, signed(longer))
    measure, new = inspector.measure, box.station.models.garment

    def broken(*arguments, model, **options):
        return 1 / 0 if model is new else measure(*arguments, model=model, **options)

    monkeypatch.setattr(inspector, "measure", broken)
    box.world.lay(shirt)
    assert box.worker.wait(10, lambda: box.station.state.signal == "pass")
    assert box.station.state.last.terms.update == ""
    assert "failed: ZeroDivisionError" in box.station.state.warnings[0]
    assert list(box.station.styles.by_name) == [STYLE]


def test_a_model_that_cannot_read_what_the_last_could_is_replaced(box, signed, of):
    blind = starter_model()
    faults = replace(blind.shared.faults, bias=blind.shared.faults.bias + np.float32([0, 0, 99, 0]))
    push(box, signed(of(replace(blind, shared=replace(blind.shared, faults=faults)))))
    lamps = [inspected(box, seed)[0] for seed in range(4)]
    assert lamps == ["amber"] * 3 + ["green"]
    assert "could not measure 3 garments" in read_page(box.station.folder).warning


def test_garments_that_no_model_could_read_are_not_held_against_it(box, signed, longer):
    push(box, signed(longer))
    for seed in range(3):
        assert box.inspect(Scene(Shirt(), seed, folded=True))[1].findings.mislaid
        box.worker.clear()
    assert box.station.updates.in_service


def test_probation_outlasts_a_clean_stop_and_ends_with_its_garments(
    start, signed, longer, monkeypatch
):
    monkeypatch.setattr(ledger, "PROBATION_GARMENTS", 2)
    push(box := start(), signed(longer))
    inspected(box)
    assert read_page(box.station.folder).guard
    box = start()
    assert read_page(box.station.folder).unproven == {"tshirt": 1}
    assert inspected(box)[1].terms.update
    assert read_page(box.station.folder).unproven == {}


def test_a_model_on_probation_that_will_not_load_is_replaced(start, folder, signed, longer):
    push(start(), signed(longer))
    start()
    (folder / "model.zip").write_bytes(b"rot")
    box = start()
    box.worker.wait(2)
    assert inspected(box)[0] == "green"


def test_going_back_restores_releases_and_keeps_what_was_changed_since(box, signed, longer, of):
    with pytest.raises(HemlightError, match="no update"):
        box.office.go_back()
    push(box, signed(longer))
    assert "changes nothing" in push(box, signed(longer)).detail
    push(box, signed(of(None, style(chest_mm=600), style("Henley"))))
    box.station.styles.save(style("Henley", chest_mm=510))
    last = box.station.updates.in_service
    assert back(box).outcome == "went_back"
    assert "no longer in service" in push(box, last.encode(), "back").detail
    chests = {
        name: one.chart.sizes["M"]["chest"] for name, one in box.station.styles.by_name.items()
    }
    assert (chests["Polo"].nominal_mm, chests["Henley"].nominal_mm) == (500, 510)
    box.office.go_back()
    assert inspected(box)[0] == "green"
    assert not (box.folder / "model.zip").exists()
    assert back(box).outcome == "failed"


def test_going_back_outlasts_a_system_that_compresses_otherwise(box, signed, longer, monkeypatch):
    old = files(box.folder)
    push(box, signed(longer))
    monkeypatch.setattr(zlib, "Z_DEFAULT_COMPRESSION", 1)
    assert (back(box).outcome, files(box.folder).keys()) == ("went_back", old.keys())


def test_a_pushed_chart_holds_from_the_next_garment_and_brings_no_release(box, signed, of):
    own = box.station.choice.style
    forged = Release("Nobody", own.release.model, {"chest": Bias(10, 0, 1.5, 99)})
    push(box, signed(of(None, style(STYLE, 600), style(barcodes={"P": "M"}, release=forged))))
    lamp, inspection = inspected(box)
    assert (lamp, inspection.terms.release) == ("red", own.release)
    assert box.station.choice.style.barcodes == {BARCODE: "M"}
    box.desk.scan("P")
    assert inspected(box)[0] == "amber"


def test_each_type_has_a_known_sample_that_it_measures(longer):
    lengths, _ = msgspec.json.decode(longer["samples"][samples.EXPECTED])
    assert {name.split()[0] for name in lengths} == starter_model().types.keys()


def test_a_smoothness_scale_goes_alone_and_leaves_the_styles_released(box, signed, of):
    sections = of(smoothness=load_model().members())
    assert msgspec.json.decode(sections["samples"][samples.EXPECTED])[1].keys() == {"smoothness"}
    assert push(box, signed(sections)).outcome == "in_service"
    assert read_sections(box.folder / "smoothness.zip") == {"smoothness": load_model().members()}
    assert read_page(box.station.folder).unproven == {"smoothness": 10}
    assert inspected(box)[0] == "green"


def test_a_push_cures_a_damaged_model_and_a_damaged_ledger(start, folder, signed, longer):
    (folder / "model.zip").write_bytes(b"rot")
    (folder / "updates").mkdir()
    (folder / "updates" / "ledger.json").write_bytes(b"")
    box = start()
    assert box.station.state.fault.trouble == "model"
    assert "begun again" in box.office.updates()["status"].warning
    assert push(box, signed(longer)).outcome == "in_service"
    box.worker.wait(1)
    assert inspected(box)[1].terms.update


def test_a_stick_pairs_and_updates_a_box_with_no_network(box, workstation, tmp_path):
    def warning():
        box.worker.wait(2 * updater.STICK_INTERVAL_S)
        return " ".join(box.station.state.warnings)

    (stick := box.folder / "usb" / "sda1").mkdir()
    box.office.distrust(workstation.ensure_key().fingerprint)
    chart, site = str(box.folder / "usb" / "chart.csv"), str(tmp_path / "site.hemlight")
    assert (
        main(["style", "Größe 'M'", "--type", "T-shirt", "--chart", chart, "--bundle", site]) == 0
    )
    assert main(["pair", "--usb", str(stick)]) == main(["push", site, "--usb", str(stick)]) == 0
    assert "refused (untrusted)" in warning()
    (offered,) = box.office.updates()["offered"]
    box.office.trust(offered.fingerprint)
    assert "in service: site.hemlight" in warning()
    assert "Größe 'M'" in box.desk.list_styles()
    box.office.go_back()
    warning()
    assert list(box.desk.list_styles()) == [STYLE]
    shutil.rmtree(stick)
    assert warning() == ""


def test_a_push_to_a_box_that_is_not_running_is_withdrawn(folder, monkeypatch):
    monkeypatch.setattr(gate, "TAKEN_WITHIN_S", 0)
    for content, words in [(b"x", "is not running"), (bytes(64_000_001), "limit of 64 MB")]:
        gate.serve(Folder(folder), "hemlight-1 push", io.BytesIO(content), answer := io.BytesIO())
        status = msgspec.json.decode(answer.getvalue())
        assert words in status["event"]["detail"]
        assert status["styles"][STYLE]["released"]
    assert not list(Folder(folder).inbox.iterdir())
