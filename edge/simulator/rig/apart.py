"""The real `hemlight run` on a simulated box's folder, in a process of its own and in real time."""

import contextlib
import http.client
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from hemlight.errors import HemlightError
from hemlight.rig.clock import SystemClock
from hemlight.simulator.rig.assembly import simulated_settings
from hemlight.simulator.rig.worker import Worker
from hemlight.simulator.rig.world import World

_TICK_S = 0.02


class RunningBox:
    """Set faults and lay garments through `world`, and read the lamps through `worker`."""

    process: "subprocess.Popen[str]"
    address: str

    def __init__(self, folder: Path) -> None:
        self.folder, self.settings = folder, simulated_settings(folder)
        self.world, lamps = World.of(folder), self.settings.lamps
        self.worker = Worker(self.world, lamps, SystemClock(), lambda: time.sleep(_TICK_S))
        self.command = [sys.executable, "-P", "-m", "hemlight", "run", "--simulate", str(folder)]

    def start(self, *launcher: str) -> Self:
        """`launcher` is a command that runs the box, such as `nice`."""
        command = [*launcher, *self.command]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        if not (greeting := self.process.stdout.readline()):
            self.close()
            raise HemlightError(f"the box in {self.folder} did not start")
        self.address = greeting.split()[-1]
        return self

    @property
    def screen(self) -> Any:
        """What the page draws."""
        return self._request("GET", "/state")

    @property
    def banner(self) -> str:
        """The key of the message on the screen."""
        return str(self.screen["banner"]["key"])

    def act(self, action: str, pin: str = "", **arguments: object) -> Any:
        """As the page does, for an action such as `desk/sign_in`."""
        return self._request("POST", f"/{action}", json.dumps({"arguments": arguments, "pin": pin}))

    def scan(self, barcode: str) -> None:
        self.act("desk/scan", barcode=barcode)

    def connection(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(urlsplit(self.address).netloc)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdout
        self.process.stdout.close()

    def _request(self, method: str, path: str, body: str | None = None) -> Any:
        with contextlib.closing(self.connection()) as link:
            link.request(method, path, body, {"Content-Type": "application/json"})
            return json.load(link.getresponse())
