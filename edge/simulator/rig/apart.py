"""The real `hemlight run` on a simulated box's folder, in a process of its own and in real time."""

import http.client
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from hemlight.errors import HemlightError
from hemlight.rig.clock import SystemClock
from hemlight.simulator.rig.box import simulated_settings
from hemlight.simulator.rig.worker import Worker
from hemlight.simulator.rig.world import World

_COMMAND = (sys.executable, "-c", "import sys, hemlight.cli; sys.exit(hemlight.cli.main())")
_TICK_S = 0.003


class RunningBox:
    """Set faults and lay garments through `world`, and read the lamps through `worker`."""

    def __init__(self, folder: Path) -> None:
        self.settings, self.world = simulated_settings(folder), World.of(folder)
        lamps = self.settings.lamps
        self.worker = Worker(self.world, lamps, SystemClock(), lambda: time.sleep(_TICK_S))
        command = [*_COMMAND, "run", "--simulate", str(folder)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        if not (greeting := self.process.stdout.readline()):
            self.close()
            raise HemlightError(f"the box in {folder} did not start")
        self.address = greeting.split()[-1]

    @property
    def banner(self) -> str:
        """The key of the message on the screen."""
        return str(self._request("GET", "/state")["banner"]["key"])

    def scan(self, barcode: str) -> None:
        self._request("POST", "/desk/scan", json.dumps({"arguments": {"barcode": barcode}}))

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()

    def _request(self, method: str, path: str, body: str | None = None) -> Any:
        link = http.client.HTTPConnection(urlsplit(self.address).netloc)
        try:
            link.request(method, path, body, {"Content-Type": "application/json"})
            return json.load(link.getresponse())
        finally:
            link.close()
