import contextlib
import os
import select
import time

import pytest

from hemlight.rig.scanner import DROPPED, ENTER, EV_KEY, KEY_EVENT, MISSED, SHIFT, Scanner

A, ONE, MINUS = 30, 2, 12  # from the kernel's input-event-codes.h
PATIENCE_S = 30


def keys(*codes, at=0):
    """A negative code is a release."""
    return b"".join(KEY_EVENT.pack(at, 0, EV_KEY, abs(code), code > 0) for code in codes)


@pytest.fixture
def device(tmp_path):
    os.mkfifo(tmp_path / "scanner")
    with (tmp_path / "scanner").open("r+b", buffering=0) as device:
        yield device


@pytest.fixture
def scanner(device):
    with contextlib.closing(Scanner(str(device.name))) as scanner:
        assert (scanner.scanned(), scanner.connected) == ([], True)
        yield scanner


def next_barcodes(scanner, count):
    barcodes, limit = [], time.monotonic() + PATIENCE_S
    while len(barcodes) < count and time.monotonic() < limit:
        time.sleep(0.001)
        barcodes += scanner.scanned()
    return barcodes


def test_keys_become_barcodes_however_they_are_split(scanner, device):
    device.write(keys(SHIFT, A, -A, -SHIFT, MINUS))
    device.write(keys(A, ONE, ENTER, ENTER, ONE, ENTER))
    assert next_barcodes(scanner, 2) == ["A-a1", "1"]


def test_a_stray_key_does_not_join_the_next_barcode(scanner, device):
    device.write(keys(A) + keys(ONE, ENTER, at=5))
    assert next_barcodes(scanner, 1) == ["1"]


def test_more_than_the_kernel_holds_is_read_while_the_loop_is_busy(scanner, device):
    for _ in range(1000):
        assert select.select([], [device], [], PATIENCE_S)[1]
        device.write(keys(*[ONE] * 13, ENTER))
    assert next_barcodes(scanner, 1000) == ["1" * 13] * 1000


def test_the_tail_of_a_barcode_is_not_taken_for_a_shorter_one(scanner, device):
    device.write(KEY_EVENT.pack(0, 0, *DROPPED, 0) + keys(ONE, ENTER, ONE, ENTER))
    assert next_barcodes(scanner, 3) == [MISSED, f"{MISSED}1", "1"]


def test_a_scanner_that_is_unplugged_may_have_missed_a_label(scanner, device, tmp_path):
    (tmp_path / "scanner").unlink()
    device.close()
    assert next_barcodes(scanner, 1) == [MISSED]


def test_a_device_that_sends_no_key_events_does_not_leave_the_last_style_chosen(scanner, device):
    device.write(b"5012345678900\r")  # as a scanner in serial mode does
    assert next_barcodes(scanner, 1) == [MISSED]


def test_a_scanner_that_was_never_there_gives_nothing(tmp_path):
    scanner = Scanner(str(tmp_path / "absent"))
    assert (scanner.scanned(), scanner.connected) == ([], False)
