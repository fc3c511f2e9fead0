"""A whole simulated box, and the steps by which a factory would put it to work."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator

from hemlight.calibration.camera import write_calibration
from hemlight.files import write_file
from hemlight.rig.camera import Camera
from hemlight.rig.rig import Rig
from hemlight.simulator.rig.assembly import simulated_settings
from hemlight.simulator.rig.line import Line, true_tapes_mm
from hemlight.simulator.rig.picamera2 import stand_in
from hemlight.simulator.rig.renderer import Renderer, true_camera
from hemlight.simulator.rig.virtual_time import VirtualTime
from hemlight.simulator.rig.worker import PATIENCE_S, Lamp, Worker
from hemlight.simulator.rig.world import Scene, Shirt, World
from hemlight.smoothness.grades import REPLICAS
from hemlight.spec.ruling import SMOOTHNESS
from hemlight.spec.trial import TRIAL_GARMENTS
from hemlight.station.desk import Desk, to_tape
from hemlight.station.drafts import Draft
from hemlight.station.entries import Inspection
from hemlight.station.loop import Loop
from hemlight.station.office import Office
from hemlight.station.set_up import SetUp
from hemlight.station.site import Folder
from hemlight.station.station import Station
from hemlight.station.supervisors import Supervisors
from hemlight.station.view import EDGE_HEIGHT_MM

CONFIGURATION = Path(__file__).with_name("box.toml")
STYLE, SIZE, BARCODE = "Crew-neck T-shirt", "M", "TEE-M"
SUPERVISOR, PIN = "Supervisor", "1234"
TAPE_ERROR_MM = 0.5
"""The standard deviation of a careful worker's tape, which is then read to a millimetre."""


class SimulatedBox:
    """A station in virtual time, with a worker beside it."""

    def __init__(self, folder: Path, configuration: str | None = None) -> None:
        if configuration or not (folder / CONFIGURATION.name).exists():
            text = configuration or CONFIGURATION.read_text("utf-8")
            write_file(folder / CONFIGURATION.name, text.encode())
        self.world, self.folder = World.of(folder), folder
        self.settings = settings = simulated_settings(folder)
        self.time = VirtualTime(settings, self.world)
        library = stand_in(self.world, Renderer(settings, self.world), self.time)
        rig = Rig(settings.light, Camera(settings.camera, library), self.time, self.time)
        self.station = Station(settings, Folder(folder), rig, simulated=True)
        self.loop = Loop(self.station)
        self.worker = Worker(self.world, settings.lamps, self.time, self.loop.step)
        self.desk, self.office = Desk(self.station), Office(self.station, SUPERVISOR)
        self.set_up = SetUp(self.station)

    def close(self) -> None:
        self.station.close()

    def commission(self, line: Line, rng: Generator) -> None:
        """From a new box to one that is ready for the line's garments."""
        self.install()
        self.start_shift()
        self.load_style(line)
        self.run_trial(line.shirts(rng, bad_share=0), rng)
        self.office.release(STYLE)
        self.office.save_style(self._draft(line.lowest_grade))
        self.office.open_lot("Lot 1")
        self.desk.scan(BARCODE)

    def install(self, replicas: bool = True) -> None:
        """The calibration is the true camera's, with the usual guess at a garment's thickness."""
        camera = true_camera(self.settings.camera.size).with_edge_height(*EDGE_HEIGHT_MM)
        write_calibration(self.station.folder.calibration, camera)
        Supervisors(self.station.folder.supervisors, self.time).add(SUPERVISOR, PIN)
        self.set_up.empty_table()
        if self.settings.light.angles:
            self.world.lay(Scene("sheet"))
            self.set_up.flat_field()
            for seed, grade in enumerate(REPLICAS if replicas else ()):
                self.world.lay(Scene("replica", seed, grade))
                self.set_up.replica(grade)
        self.worker.clear(0.3)

    def start_shift(self) -> None:
        self.desk.scan("OP:Operator 1")
        self.desk.start_shift()
        self.world.lay(Scene("template"))
        self.worker.wait(2)
        self.worker.clear(0.3)

    def load_style(self, line: Line) -> None:
        """With no limit on smoothness yet, which a trial of its sizes does not need."""
        write_file(self.folder / "usb" / "chart.csv", line.chart_csv().encode())
        self.office.save_style(self._draft(None))
        self.office.open_lot("Trial")
        self.desk.scan(BARCODE)

    def run_trial(self, shirts: Iterator[Shirt], rng: Generator) -> None:
        taped = 0
        for shirt in islice(shirts, 3 * TRIAL_GARMENTS):
            _, inspection = self.inspect(Scene(shirt))
            if inspection and to_tape(inspection):
                self.tape(inspection, shirt, rng)
                taped += 1
            self.worker.clear(0.3 if inspection and inspection.findings.measures else 1.3)
            if taped == TRIAL_GARMENTS:
                return

    def inspect(self, scene: Scene) -> tuple[Lamp | None, Inspection | None]:
        """Lay something, and return what the pins showed and what was recorded."""
        earlier = self.station.state.last
        self.worker.wait(PATIENCE_S, lambda: not self.station.rig.status.moving)
        lamp = self.worker.show(scene)
        return lamp, None if self.station.state.last is earlier else self.station.state.last

    def tape(self, inspection: Inspection, shirt: Shirt, rng: Generator) -> None:
        true_mm = true_tapes_mm(shirt)
        tapes = {
            label: f"{np.floor(2 * shirt.grade) / 2:g}"
            if label == SMOOTHNESS
            else f"{rng.normal(true_mm[label], TAPE_ERROR_MM):.0f}"
            for label in to_tape(inspection)
        }
        self.desk.settle(inspection.number, tapes)

    def _draft(self, lowest_grade: float | None) -> Draft:
        barcodes = {f"TEE-{size}": size for size in "SML"}
        return Draft(STYLE, "tshirt", "chart.csv", barcodes=barcodes, lowest_grade=lowest_grade)
