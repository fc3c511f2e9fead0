import os

import pytest

from hemlight.rig.scanner import ENTER, EV_KEY, KEY_EVENT, SHIFT, Scanner

A, ONE, MINUS = 30, 2, 12  # from the kernel's input-event-codes.h


def keys(*codes, at=0):
    """A negative code is a release."""
    return b"".join(KEY_EVENT.pack(at, 0, EV_KEY, abs(code), code > 0) for code in codes)


@pytest.fixture
def plugged_in(tmp_path):
    os.mkfifo(tmp_path / "scanner")
    device, scanner = os.open(tmp_path / "scanner", os.O_RDWR), Scanner(str(tmp_path / "scanner"))
    yield scanner, lambda events: os.write(device, events)
    scanner.close()
    os.close(device)


def test_keys_become_barcodes_however_they_are_split(plugged_in):
    scanner, send = plugged_in
    send(keys(SHIFT, A, -A, -SHIFT, MINUS))
    assert scanner.scanned() == scanner.scanned() == []
    send(keys(A, ONE, ENTER, ENTER, ONE, ENTER))
    assert scanner.scanned() == ["A-a1", "1"]


def test_a_stray_key_does_not_join_the_next_barcode(plugged_in):
    scanner, send = plugged_in
    send(keys(A) + keys(ONE, ENTER, at=5))
    assert scanner.scanned() == ["1"]


def test_a_scanner_that_is_unplugged_gives_nothing(tmp_path):
    scanner = Scanner(str(tmp_path / "absent"))
    assert (scanner.scanned(), scanner.connected) == ([], False)
