"""The page in Chromium, and its server against requests that it must refuse."""

import contextlib
import errno
import os
import shutil
import socket
import threading
from dataclasses import astuple
from http.client import HTTPConnection
from pathlib import Path

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from hemlight.cli import main
from hemlight.errors import HemlightError
from hemlight.garment.records import Measure
from hemlight.pages import LOOPBACK, listener
from hemlight.simulator.rig.box import PIN
from hemlight.simulator.rig.line import EIGHT_MEASURES, Line
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.spec.ruling import Findings
from hemlight.station.doctor import Doctor
from hemlight.station.drafts import Draft
from hemlight.station.screen.display import shown_inspection
from hemlight.station.screen.server import Screen
from hemlight.station.screen.wording import read_wording
from tests.station.pushing import bundle, tshirts

CHARTS = Path(__file__).parents[1] / "spec" / "charts"
PATIENCE_MS = 60_000


@pytest.fixture
def keep_running(box):
    """Starts the loop on another thread, where it must open the records anew."""
    stop = threading.Event()

    def loop():
        while not stop.is_set():
            box.loop.step()
        box.station.reload("shift")

    def started():
        box.station.reload("shift")
        box.time.paced = True
        thread.start()
        box.station.errands.ask(lambda: box.station.shift).result()

    thread = threading.Thread(target=loop)
    yield started
    stop.set()
    if thread.ident:
        thread.join()


@pytest.fixture
def visit(browser, box, keep_running, request):
    """Opens the page. With SCREENSHOTS set to a folder, `page.shot` saves pictures there."""
    expect.set_options(timeout=PATIENCE_MS)
    with Screen(box.station).served() as address, browser.new_page() as page:
        mishaps = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on("request", lambda one: one.url.startswith(address) or mishaps.append(one.url))
        folder = os.environ.get("SCREENSHOTS")
        page.shot = lambda name: folder and page.screenshot(path=f"{folder}/{name}.png")

        def opened():
            keep_running()
            page.goto(address)
            return page

        yield opened
        assert mishaps == []


def touch(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).last.click()


def type_in(page, text):
    keys = page.locator("#keys")
    for key in (*text, "OK"):
        keys.get_by_role("button", name=key, exact=True).click()


def as_supervisor(page, *names):
    touch(page, "Supervisor")
    type_in(page, PIN)
    touch(page, *names)


def test_a_worker_settles_an_amber_on_the_keypad(box, in_doubt, visit):
    page = visit()
    expect(page.locator("#banner.recheck")).to_contain_text("Tape it")
    expect(page.locator("img.photo")).to_have_js_property("complete", True)
    page.shot("amber")
    touch(page, "Enter the tape's value")
    page.shot("keypad")
    type_in(page, "4")
    expect(page.locator("#toast")).to_contain_text("far from what the camera saw")
    touch(page, "Enter the tape's value")
    type_in(page, "8.5")  # after what was typed before
    expect(page.locator("#banner.pass")).to_have_text("Pass")
    expect(page.locator(".bar.pass").first).to_contain_text("48.5")
    box.world.camera_black = True
    expect(page.locator("#banner.fault")).to_contain_text("Uncover the lens")
    expect(page.locator(".pass:not(footer *)")).to_have_count(0)
    page.shot("fault")


@pytest.mark.parametrize(("width", "height"), [(800, 480), (1024, 768), (1366, 768)])
def test_every_measure_of_a_long_chart_shows_and_covers_no_button(box, shirt, visit, width, height):
    (box.folder / "usb" / "long.csv").write_text(Line(EIGHT_MEASURES).chart_csv())
    box.office.save_style(Draft("Long", "tshirt", "long.csv", lowest_grade=3))
    box.desk.choose("Long", "M")
    box.inspect(shirt)
    page = visit()
    page.set_viewport_size({"width": width, "height": height})
    expect(page.locator("#banner")).to_have_text("Trial: tape itevery measure")
    expect(page.locator(".bar")).to_have_count(13)
    assert page.locator(".bars").evaluate("bars => bars.scrollHeight <= bars.clientHeight + 1")
    touch(page, "Enter the tape's value")


def test_an_interval_that_is_too_wide_is_told_from_a_value_near_its_limit(in_doubt):
    def lines(half_mm):
        nominal_mm, _, high_mm = astuple(in_doubt.terms.limits["chest"])
        mm = nominal_mm if half_mm > 10 else high_mm
        measures = in_doubt.findings.measures | {"chest": Measure(mm, mm - half_mm, mm + half_mm)}
        inspection = replace(in_doubt, findings=Findings(measures))
        return shown_inspection(inspection, read_wording(None))["lines"]

    assert lines(2) == ["chest"]
    assert lines(80) == ["chest", "Hard to read: it may lie unevenly"]


def test_a_supervisor_opens_a_lot_loads_a_chart_and_swaps_the_mat(box, visit):
    shutil.copy(CHARTS / "tech-pack.xls", box.folder / "usb" / "Polo.XLS")
    page = visit()
    as_supervisor(page, "Lots", "Open a new lot")
    type_in(page, "B7")
    expect(page.locator("footer")).to_contain_text("B7")

    as_supervisor(page, "Styles", "Load a chart from USB", "Polo.XLS")
    type_in(page, "")
    touch(page, "tshirt")
    expect(page.locator("#panel")).to_contain_text("Nothing can pass until")
    page.shot("chart")
    unchecked = page.locator("#panel td select:has(option:checked:text-is('unchecked'))")
    while count := unchecked.count():
        unchecked.first.select_option(label="waived")
        expect(unchecked).to_have_count(count - 1)
    touch(page, "M: -")
    type_in(page, "P1")
    expect(page.locator("#panel")).to_contain_text("M: P1")
    touch(page, "Save")
    expect(page.get_by_role("row", name="Polo")).to_contain_text("in trial")
    style, size = box.station.styles.with_barcode("P1")
    assert (style.name, size, style.chart.unchecked) == ("Polo", "M", [])

    touch(page, "Back", "Set-up")
    expect(page.locator("#panel")).to_contain_text("4. The replicas")
    page.wait_for_timeout(100)
    page.shot("set-up")
    box.world.lay(Scene(mat=(160, 90, 60)))
    touch(page, "Back", "Swap the mat", "The table is empty")
    expect(page.locator("#toast")).to_contain_text("learned")
    touch(page, "Choose a style", "M")
    expect(page.locator("#banner")).to_have_text("Lay a garment")
    box.world.lay(Scene(Shirt(), mat=(160, 90, 60)))
    expect(page.locator("#banner")).to_contain_text("Trial")


def test_an_overrule_stands_beside_the_original_and_names_stay_text(box, shirt, visit):
    name = "<img src=x onerror=alert(1)>"
    box.office.save_style(Draft(name, "tshirt", "chart.csv"))
    box.desk.choose(name, "L")
    number = box.inspect(shirt)[1].number
    page = visit()
    expect(page.locator("footer")).to_contain_text(name)
    as_supervisor(page, "Recall a garment")
    type_in(page, str(number))
    touch(page, "Overrule: pass")
    type_in(page, "LABEL")
    expect(page.locator("#panel")).to_contain_text("Overruled: pass · Supervisor · LABEL")
    expect(page.locator("#panel .bar.fail").first).to_be_visible()
    page.shot("recall")


def test_a_charts_text_and_scanned_names_stay_text(box, visit):
    markup = "<img src=x>"
    chart = f"POM (cm),Tol,M\nChest,1,50\n{markup} row,1,7\n"
    (box.folder / "usb" / f"{markup}.csv").write_text(chart)
    for barcode in (f"OP:{markup} operator", f"LOT:{markup} lot"):
        box.desk.scan(barcode)
    page = visit()
    expect(page.locator("footer")).to_contain_text(f"{markup} operator{markup} lot")
    as_supervisor(page, "Styles", "Load a chart from USB", f"{markup}.csv")
    type_in(page, "")
    touch(page, "tshirt")
    expect(page.locator("#panel")).to_contain_text(f"{markup} row")
    expect(page.locator("img")).to_have_count(0)


def test_a_pass_fades_with_its_lamp_and_goes_when_the_page_loses_the_box(box, shirt, visit):
    box.inspect(shirt)
    page = visit()
    expect(page.locator("#banner.pass")).to_be_visible()
    expect(page.locator("#inspection")).to_have_css("filter", "none")
    box.world.lay(Scene(Shirt(dye="navy")))
    expect(page.locator("#inspection")).to_have_css("filter", "grayscale(1)")
    page.shot("past")
    page.route("**/state", lambda route: route.abort())
    expect(page.locator("#banner.fault")).to_have_text("The box is not running")
    expect(page.locator(".pass:not(footer *)")).to_have_count(0)


def test_a_supervisor_teaches_trusts_a_stick_and_goes_back(box, visit, tmp_path, monkeypatch):
    monkeypatch.setenv("HEMLIGHT_HOME", str(tmp_path / "home"))
    stick, site = str(box.folder / "usb"), str(bundle(tmp_path / "<b>site.hemlight", tshirts(2)))
    assert main(["pair", "--usb", stick]) == 0
    page = visit()
    as_supervisor(page, "Updates", "Trust")
    page.shot("trust")
    touch(page, "Yes")
    expect(page.locator("#panel")).to_contain_text("Remove")
    touch(page, "Back", "Teach", "Take pictures")
    assert main(["push", site, "--usb", stick]) == 0
    type_in(page, "V")
    expect(page.locator("#warnings")).to_contain_text("Teaching V")
    box.world.lay(Scene(Shirt()))
    expect(page.locator("#warnings")).to_contain_text("kept as number 1")
    expect(page.locator("#warnings")).to_contain_text("in service: <b>site.hemlight")
    page.shot("teaching")
    as_supervisor(page, "Teach")
    expect(page.locator("#panel tr")).to_have_count(3)
    page.shot("albums")
    touch(page, "Delete", "Yes")
    expect(page.locator("#panel tr")).to_have_count(2)
    touch(page, "Back", "Updates")
    expect(page.locator("#panel")).to_contain_text("On probation: tshirt")
    page.shot("updates")
    touch(page, "Go back", "Yes")
    expect(page.locator("#panel")).to_contain_text("In service: no update")


@pytest.fixture
def client(box, keep_running):
    keep_running()
    return Screen(box.station).app.test_client()


@pytest.mark.parametrize(
    "foreign",
    [
        {"headers": {"Origin": "http://localhost:1"}},
        {"headers": {"Sec-Fetch-Site": "cross-site"}},
        {"headers": {"Host": "elsewhere.example"}},
        {"content_type": "text/plain"},
    ],
)
def test_another_page_cannot_drive_it(box, client, foreign):
    request = {"data": '{"arguments": {"name": "7"}}', "content_type": "application/json"}
    assert client.post("/desk/sign_in", **request | foreign).status_code in (400, 403)
    assert box.station.shift.operator == "Operator 1"
    assert client.post("/desk/sign_in", **request).status_code == 200


def test_supervisors_actions_need_the_pin_and_guessing_locks_them(client):
    def error(path, pin, **arguments):
        return (client.post(path, json={"pin": pin, "arguments": arguments}).json or {}).get(
            "error"
        )

    assert error("/office/open_lot", PIN, name="A") is None
    assert error("/supervisors/add", "", name="Me") == "wrong PIN"
    assert [error("/set_up/empty_table", "0000") for _ in range(4)] == ["wrong PIN"] * 4
    assert "too many" in error("/office/open_lot", PIN, name="A")


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/desk/_last", {"arguments": {"number": 1}}, 404),
        ("/desk/choose", {"arguments": {"style": 5, "size": "M"}}, 400),
        ("/desk/choose", {"arguments": {}}, 400),
        ("/desk/scan", {"arguments": {"barcode": "x" * 2_000_000}}, 413),
        ("/office/recall", {"pin": PIN, "arguments": {"number": 10**19}}, 400),
        (
            "/office/save_style",
            {
                "pin": PIN,
                "arguments": {"draft": {"name": "a", "type": "tshirt", "file": "../box.toml"}},
            },
            400,
        ),
    ],
)
def test_a_bad_request_gets_a_reason(client, path, body, status):
    answer = client.post(path, json=body)
    assert (answer.status_code, bool(answer.json["error"])) == (status, True)


def test_a_screen_that_is_served_to_a_network_is_still_served_to_the_box(start):
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    box = start(("port = 0", f'port = {port}\nhost = "127.0.0.2"'))
    with Screen(box.station).served():
        for host in (LOOPBACK, "127.0.0.2"):
            with contextlib.closing(HTTPConnection(host, port)) as link:
                link.request("GET", "/state")
                assert link.getresponse().status == 200


def test_the_box_need_not_have_its_address_yet():
    """Or one that started before its network would stop for good."""
    ip_freebind = 15
    with listener("127.0.0.2", 0) as listening:
        assert listening.getsockopt(socket.IPPROTO_IP, ip_freebind)


def test_an_address_that_the_box_lacks_is_named_until_it_has_it(start, monkeypatch):
    def bind(*_):
        raise OSError(errno.EADDRNOTAVAIL, os.strerror(errno.EADDRNOTAVAIL))

    def complaints():
        finding = next(one for one in Doctor(box.station, None).findings() if one.part == "screen")
        return finding.result, Screen(box.station).app.test_client().get("/state").json["warnings"]

    box = start(("port = 0", 'port = 0\nhost = "127.0.0.2"'))
    with monkeypatch.context() as patches:
        patches.setattr(socket.socket, "bind", bind)
        result, (warning,) = complaints()
    assert (result, "screen.host is 127.0.0.2" in warning) == ("FAILED", True)
    assert complaints() == ("ok", [])


def test_a_translation_replaces_what_it_has(tmp_path):
    path = tmp_path / "es.toml"
    text = (
        'format = 1\n[messages]\ntoo_large = "{measure}: {amount} de más"\n[terms]\nchest = "pecho"'
    )
    path.write_text(text, "utf-16")
    words = read_wording(path)
    assert (
        words.say("too_large", measure=words.term("chest"), amount="1 cm") == "pecho: 1 cm de más"
    )
    assert words.say("pass") == "Pass"
    for mistake, named in (
        ('pas = "Bien"', "no message `pas`"),
        ('fits = "{talla}"', "`fits` may"),
    ):
        path.write_text(f"format = 1\n[messages]\n{mistake}")
        with pytest.raises(HemlightError, match=named):
            read_wording(path)
