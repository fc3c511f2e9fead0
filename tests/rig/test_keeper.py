"""The real driver code, on gpiozero's mock pins and a modelled arm."""

import numpy as np
import pytest
from msgspec.structs import replace

from hemlight.rig.orders import Orders
from hemlight.rig.signals import SLOT_S, outputs_on
from hemlight.simulator.rig.virtual_time import VirtualTime

VERDICTS = ("pass", "fail", "recheck", "fault")


@pytest.fixture
def pins(settings, world):
    return VirtualTime(settings, world)


def moved(pins, move):
    status = pins.exchange(Orders("busy", move=move))
    while status.moving:
        pins.sleep(0.01)
        status = pins.exchange(Orders("busy"))
    return status


def with_arm(settings, **changes):
    return replace(
        settings, light=replace(settings.light, arm=replace(settings.light.arm, **changes))
    )


def lamps_over_a_period(signal, has_amber):
    wired = {"lamps.green", "lamps.red", *(["lamps.amber"] if has_amber else [])}
    return [outputs_on(signal, (slot + 0.5) * SLOT_S, has_amber) & wired for slot in range(8)]


@pytest.mark.parametrize("has_amber", [True, False])
def test_signals_differ_without_colour_and_only_a_pass_is_green(has_amber):
    periods = {signal: lamps_over_a_period(signal, has_amber) for signal in VERDICTS}
    rhythms = {
        tuple(
            (bool(on), on != before)
            for before, on in zip(period[-1:] + period, period, strict=False)
        )
        for period in periods.values()
    }
    assert len(rhythms) == len(VERDICTS)
    assert [s for s, period in periods.items() if "lamps.green" in set.union(*period)] == ["pass"]


def test_green_and_the_plcs_pass_drop_within_half_a_second_of_silence(pins, world, settings):
    passes = settings.lamps.green, settings.plc.passed
    pins.exchange(Orders("pass", pins.now()))
    pins.sleep(0.4)
    assert [world.levels[pin] for pin in passes] == [True, True]
    pins.sleep(0.1)
    assert [world.levels[pin] for pin in passes] == [False, False]


def test_a_pass_that_rests_on_an_old_frame_never_lights(pins, world, settings):
    pins.exchange(Orders("pass", pins.now() - 0.5))
    assert world.rises[settings.lamps.green] == 0


def test_a_silent_loop_stops_the_heartbeat_and_shows_a_fault(pins, world, settings):
    pins.exchange(Orders())
    pins.sleep(3.1)
    beats = world.rises[settings.lamps.heartbeat]
    pins.sleep(2)
    assert world.rises[settings.lamps.heartbeat] == beats >= 28
    assert world.rises[settings.lamps.red] >= 4
    assert not world.levels[settings.plc.healthy]


def test_closing_leaves_every_output_safe(pins, world, settings):
    moved(pins, "home")
    pins.exchange(Orders("pass", pins.now(), lighting=0))
    pins.close()
    high = {pin for pin in range(28) if world.levels[pin]}
    assert high - {settings.light.arm.direction} == {settings.light.arm.enable}


@pytest.mark.parametrize("start", [-40, 0, 333, 640])
@pytest.mark.parametrize("is_reversed", [False, True])
def test_the_arm_homes_from_anywhere_and_then_stops_where_it_is_told(
    settings, world, start, is_reversed
):
    world.arm_steps = start
    pins = VirtualTime(with_arm(settings, reversed=is_reversed), world)
    assert moved(pins, "home").arm_fault is None
    for position in (2, 1, 0, 3):
        pins.sleep(position)
        assert (moved(pins, position).position, world.arm_steps) == (position, 200 * position)
    assert world.lost_steps == 0


def test_it_takes_no_order_before_homing_or_beyond_its_travel(pins, world):
    world.arm_steps = 100
    assert (moved(pins, 2).position, world.arm_steps) == (None, 100)
    moved(pins, "home")
    assert (moved(pins, 4).position, world.arm_steps) == (3, 600)


def test_a_ramp_too_steep_for_the_motor_is_found_out(settings, world):
    status = moved(VirtualTime(with_arm(settings, steps_per_s2=100_000), world), "home")
    assert world.lost_steps > 0
    assert "lost steps" in status.arm_fault


def test_steps_lost_half_way_show_at_the_end_of_the_sweep(pins, world):
    moved(pins, "home")
    moved(pins, 2)
    world.arm_steps += 8
    assert moved(pins, 1).arm_fault is None
    assert "lost steps" in moved(pins, 0).arm_fault


@pytest.mark.parametrize("most_delay_s", [0.001, 0.003, 0.03])
def test_pulses_that_are_held_up_are_not_made_up_for_in_a_burst(pins, world, most_delay_s):
    rng = np.random.default_rng(0)
    for move in ("home", 0, 3, 0):
        status = pins.exchange(Orders("busy", move=move))
        while status.moving:
            pins.sleep(rng.uniform(0, 0.02))
            pins._now += rng.uniform(0, most_delay_s)  # as when the keeper's process waits its turn
            status = pins.exchange(Orders("busy"))
    assert (status.position, world.lost_steps) == (0, 0)


def test_the_guard_stops_the_pulses_at_once(pins, world, settings):
    moved(pins, "home")
    pins.exchange(Orders("busy", move=0))
    pins.sleep(0.3)
    world.guard_open = True
    pulses = world.rises[settings.light.arm.step]
    pins.sleep(0.5)
    assert moved(pins, "home").position is None
    assert world.rises[settings.light.arm.step] == pulses
    assert world.levels[settings.light.arm.enable]


def test_a_failed_homing_is_not_tried_again_until_something_changes(pins, world, settings):
    world.home_sticks = 1
    assert "stays pressed" in moved(pins, "home").arm_fault
    wound = world.arm_steps
    assert moved(pins, "home").arm_fault
    assert world.arm_steps == wound
    world.home_sticks = 0
    pins.sleep(0.05)
    assert moved(pins, "home").arm_fault is None


def test_a_spike_on_the_pedal_is_no_press(pins, world):
    for seconds, is_press in ((0.008, False), (0.05, True)):
        world.pedal_down = True
        pins.sleep(seconds)
        world.pedal_down = False
        pins.sleep(0.1)
        assert bool(pins.exchange(Orders()).pedal_at) == is_press
