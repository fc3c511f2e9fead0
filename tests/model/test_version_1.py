"""Files that version 1 of each format wrote. They must keep opening: never write them again.

The update holds the starter's types, a taught apron and its style, and an anchored scale, all from
simulated pictures. The ledger is of a box that had just taken it.
"""

import shutil
from pathlib import Path

import msgspec
import pytest

from hemlight.garment.model import read_model
from hemlight.model import samples
from hemlight.model.bundle import unpack
from hemlight.model.signed import verify
from hemlight.smoothness import load_model
from hemlight.station.documents import write_document
from hemlight.station.site import Folder
from hemlight.station.styles import file_name, styles_in
from hemlight.station.updates.keys import Keys
from hemlight.station.updates.ledger import Ledger, read_page
from hemlight.station.updates.messages import Status
from hemlight.station.updates.vetting import FORMATS
from hemlight.training.boxes.workstation import Box, Workstation

KEPT = Path(__file__).with_name("version-1")


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path)
    for path in (folder.keys, folder.ledger):
        path.parent.mkdir()
        shutil.copy(KEPT / path.name, path)
    return folder


@pytest.fixture
def update(folder):
    return verify(KEPT / "hemlight.update", Keys(folder).paired())


def test_a_bundle_reads_its_samples_much_as_it_did(update, tmp_path):
    assert update.manifest.formats == FORMATS
    (path := tmp_path / "site.hemlight").write_bytes(update.bundle)
    known = unpack(update.bundle, "it")[samples.SECTION]
    lengths, scores = samples.read_samples(known, read_model(path), load_model(path))
    then, scores_then = msgspec.json.decode(known[samples.EXPECTED])
    aprons = {name: mm for name, mm in then.items() if name.startswith("apron")}
    # A release may move landmarks a little. It then puts each style back in trial.
    assert {name: lengths[name] for name in aprons} == pytest.approx(aprons, abs=4)
    assert (len(aprons), lengths.keys()) == (12, then.keys())
    assert scores == pytest.approx(scores_then, abs=0.25)


def test_an_update_in_a_ledger_can_still_be_undone(folder, update):
    (style,) = styles_in(unpack(update.bundle, "it"))
    assert style.chart.sizes["M"]["hem"].high_mm == 615
    write_document(path := folder.styles / file_name(style.name), style)
    assert read_page(folder).sequences == {update.signer: update.manifest.sequence}
    Ledger(folder).undo()
    assert (path.exists(), read_page(folder).in_service) == (False, "")


def test_a_workstation_keeps_its_boxes_and_understands_them(monkeypatch):
    monkeypatch.setenv("HEMLIGHT_HOME", str(KEPT))
    assert Workstation().boxes == {"line1": Box("line1", "hemlight", 2222)}
    status = msgspec.json.decode((KEPT / "status.json").read_bytes(), type=Status)
    assert (status.event.outcome, status.on_probation) == ("in_service", ["apron", "tshirt"])
