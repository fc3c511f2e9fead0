"""What the box asks of the worker next."""

from hemlight.station.state import Prompt, Want
from hemlight.station.station import Station
from hemlight.station.table import Sight

WANTS_TEMPLATE: tuple[Want, ...] = ("lay_template", "check_failed")


def wanted(station: Station) -> Want | None:
    """What must be done before a garment can be inspected."""
    shift, view = station.shift, station.inspector.view  # by which a damaged model shows at once
    if station.unknown_barcode is not None:
        return "unknown_barcode"
    if not shift.operator:
        return "sign_in"
    if shift.check_is_due(view.name):
        return "check_failed" if shift.check and not shift.check.passed else "lay_template"
    if station.teaching.name:
        return None
    if not shift.lot:
        return "open_lot"
    return None if station.choice else "choose_style"


def refuses(station: Station, want: Want, sight: Sight) -> bool:
    """Whether to show a worker with no screen that the box will not inspect."""
    if want == "unknown_barcode":
        return True
    if want in WANTS_TEMPLATE:
        return not (sight.empty or station.cycle.armed)  # it has looked, and is not content
    return not sight.empty and station.cycle.armed


def next_step(station: Station, sight: Sight) -> Prompt:
    """When nothing is wanted."""
    pins = station.rig.status
    if sight.empty:
        return "nothing_seen" if station.cycle.pedal_waits(sight, pins.pedal_at) else "lay_garment"
    if not station.cycle.armed:
        return "take_off"
    if waits_for_arm(station):
        return "busy" if pins.guard_closed else "close_guard"
    return "hands_off" if station.settings.trigger.automatic else "press_pedal"


def waits_for_arm(station: Station) -> bool:
    sweeps = station.choice is not None and station.inspector.sweeps(station.choice.style)
    return sweeps and not station.rig.arm_ready
