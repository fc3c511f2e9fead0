import contextlib
import queue
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest

from hemlight.simulator.rig.box import BARCODE, CONFIGURATION, STYLE, SimulatedBox
from hemlight.simulator.rig.line import Line
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.drafts import Draft
from tests.station.drill import GRADED, Drill

SMALL = CONFIGURATION.read_text().replace("2304, 1296", "1536, 864") + "[screen]\nport = 0\n"
# Wide, so that these tests are about the box and not about how well it measures.
TOLERANCES_MM = {"chest": 45.0, "length": 45.0}
BOXES_AT_ONCE = 6


@pytest.fixture(scope="session")
def commissioned(tmp_path_factory):
    """The data folder of a simulated box that is set up, with one released style."""
    folder, rng = tmp_path_factory.mktemp("box"), np.random.default_rng(0)
    box = SimulatedBox(folder, SMALL)
    box.install()
    box.start_shift()
    box.load_style(Line(TOLERANCES_MM))
    box.run_trial(Line({"chest": 6.0}).shirts(rng, bad_share=0), rng)
    box.office.release(STYLE)
    box.office.open_lot("Lot 1")
    box.close()
    return folder


@pytest.fixture
def folder(commissioned, tmp_path):
    return shutil.copytree(commissioned, tmp_path / "box")


@pytest.fixture
def start(folder):
    """Starts the box, with any changes to its configuration, and scans the usual barcode."""
    boxes = []

    def started(*changes, lowest_grade=None, barcode=BARCODE):
        if boxes:
            boxes.pop().close()
        configuration = SMALL
        for old, new in changes:
            assert old in configuration
            configuration = configuration.replace(old, new)
        boxes.append(box := SimulatedBox(folder, configuration))
        if lowest_grade:
            barcodes = {BARCODE: "M"}
            box.office.save_style(
                Draft(STYLE, "tshirt", barcodes=barcodes, lowest_grade=lowest_grade)
            )
        if barcode:
            box.desk.scan(barcode)
        box.worker.wait(0.3)
        return box

    yield started
    for box in boxes:
        box.close()


@pytest.fixture
def box(start):
    """One that checks sizes only."""
    return start()


@pytest.fixture
def grading_box(start):
    return start(lowest_grade=3.0)


@pytest.fixture
def shirt():
    return Scene(Shirt())


@pytest.fixture
def in_doubt(box, shirt):
    """An amber inspection of the shirt, whose chest reads exactly on its upper limit."""
    chest_mm = box.inspect(shirt)[1].findings.measures["chest"].value_mm
    box.worker.clear()
    chart = f"POM (cm),Tol,M\nChest,5,{chest_mm / 10 - 5:.2f}\nLength,5,68.3\n"
    (box.folder / "usb" / "tight.csv").write_text(chart)
    box.office.save_style(Draft(STYLE, "tshirt", "tight.csv", barcodes={BARCODE: "M"}))
    box.office.open_lot("Lot 2")
    box.desk.scan(BARCODE)
    lamp, inspection = box.inspect(shirt)
    assert lamp == "amber"
    return inspection


@pytest.fixture(scope="session")
def new_drill(commissioned, tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the box runs on Linux")
    home = tmp_path_factory.mktemp("drills")
    source, library = Path(__file__).with_name("mishaps.c"), home / "mishaps.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    with contextlib.closing(SimulatedBox(shutil.copytree(commissioned, home / "box"))) as box:
        box.office.save_style(Draft("Cloth", "tshirt", barcodes={GRADED: "any"}, lowest_grade=3))
        box.office.release("Cloth")
    return lambda: Drill(shutil.copytree(box.folder, Path(mkdtemp(dir=home), "box")), library)


@pytest.fixture(scope="session")
def side_by_side(request, new_drill):
    """Runs all the tests that use it at once, on threads, and gives each one's outcome.

    Besides its parameters, such a test takes either `running` or `stopped`.
    """
    idle = queue.SimpleQueue()

    def run(test):
        arguments = test.callspec.params if hasattr(test, "callspec") else {}
        is_shared = "running" in test.fixturenames
        with contextlib.ExitStack() as to_close:
            drill = new_drill()
            if is_shared:
                with contextlib.suppress(queue.Empty):
                    drill = idle.get_nowait()
            to_close.callback(lambda: drill.process and drill.close())
            if is_shared:
                (drill if drill.is_running else drill.start()).get_ready()
            test.function(drill, **arguments)
            if is_shared:
                to_close.pop_all()
                idle.put(drill)

    tests = [
        test
        for test in request.session.items
        if "side_by_side" in test.fixturenames
        and not any(mark.args[0] for mark in test.iter_markers("skipif"))
    ]
    with ThreadPoolExecutor(BOXES_AT_ONCE) as threads:
        outcomes = {test: threads.submit(run, test) for test in tests}
    while not idle.empty():
        idle.get().close()
    return outcomes


@pytest.fixture
def running(side_by_side):
    """A `Drill` that is ready for a garment. It passes to another test if it is left sound."""


@pytest.fixture
def stopped(side_by_side):
    """A `Drill` of the test's own, not yet started."""


def pytest_pyfunc_call(pyfuncitem):
    if outcomes := pyfuncitem.funcargs.get("side_by_side"):
        outcomes[pyfuncitem].result()
        return True
    return None
