"""The page in Chromium, worked with the mouse and the keyboard."""

import os
import threading

import numpy as np
import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from hemlight.garment.types import Definition
from hemlight.training.garment.dataset import read_data_set
from tests.label.sheets import HEM

PATIENCE_MS = 60_000
HEM_AND_BIB = HEM + 'bib = { between = ["bib_left", "bib_right"] }\n'


class User:
    """With SCREENSHOTS set to a folder, `shot` saves pictures there."""

    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait()

    def touch(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.wait()

    def answer(self, text):
        """Type in the question, and wait until the page has acted on its closing."""
        if text:
            self.page.locator("#question input").first.fill(text)
        with self.page.expect_response("**/act/*"):
            self.page.keyboard.press("Enter")
        self.wait()

    def on_screen(self, point):
        script = """([x, y]) => {
            const at = new DOMPoint(x, y).matrixTransform(photo.getScreenCTM());
            return [at.x, at.y];
        }"""
        return self.page.evaluate(script, [float(at) for at in point])

    def click(self, *points):
        for point in points:
            self.page.mouse.click(*self.on_screen(point))
            self.wait()

    def drag(self, start, end):
        self.page.mouse.move(*self.on_screen(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(end), steps=2)
        self.page.mouse.up()
        self.wait()

    def shot(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{name}.png")


@pytest.fixture
def visit(browser, request):
    def opened(client):
        server = make_server("127.0.0.1", 0, client.app, threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        request.addfinalizer(server.server_close)
        request.addfinalizer(server.shutdown)
        address = f"http://127.0.0.1:{server.port}/"
        page.on("request", lambda one: one.url.startswith(address) or mishaps.append(one.url))
        page.goto(address)
        (user := User(page)).wait()
        return user

    mishaps = []
    expect.set_options(timeout=PATIENCE_MS)
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: mishaps.append(error))
        yield opened
    assert mishaps == []


def test_a_type_is_defined_on_one_photo_and_proposed_on_the_next(aprons, visit):
    user, marks = visit(aprons.open()), aprons.marks(1)
    user.touch("A new type")
    user.answer("Apron")
    # The page suggests each right one's name. The clicks are a little wide of the corners.
    for name, typed in zip(marks, ["Left hem", "tie left", "bib left", "", "", ""], strict=True):
        user.click(np.add(marks[name], (2, -2)))
        user.answer(typed)
    for button, ends, name in [
        ("Straight", [marks["hem_left"], marks["hem_right"]], "hem"),
        ("Along the edge", [marks["bib_left"], marks["tie_left"]], "armhole"),
        ("Across", [(145, 258), (355, 262)], "hip"),
        ("Down to an edge", [(250, 100), (250, 400)], "length"),
    ]:
        user.touch(button)
        user.click(*ends)
        user.answer(name)
    user.shot("defined")
    user.press("Enter")
    expect(user.page.locator("#hint")).to_contain_text("carried over from 1 photo")
    user.shot("proposed")
    user.press("Enter")

    data = read_data_set(aprons.folder, {})
    assert data.type.landmarks == tuple(aprons.landmarks)
    assert data.type.measures == {
        "hem": Definition(between=("hem_left", "hem_right")),
        "armhole": Definition(along=("tie_left", "bib_left")),
        "hip": Definition(across=("hem_to_tie_left", "hem_to_tie_right"), at=("tie",), down_mm=100),
        "length": Definition(at=("bib",), down_to=("hem",)),
    }
    truth = [list(aprons.marks(number).values()) for number in (1, 2)]
    assert np.array([*data.landmarks.values()]) == pytest.approx(np.array(truth), abs=4)


def test_corrections_and_tape_values_are_saved_at_once_and_can_be_undone(aprons, visit):
    user = visit(aprons.define(1, more=HEM_AND_BIB).open())

    def saved():
        return read_data_set(aprons.folder, {})

    def tie():
        return saved().landmarks[aprons.folder / "01.png"][1]

    user.press("p")
    opened_on = user.on_screen((250, 100))
    user.press("0")
    assert user.on_screen((250, 100))[1] > opened_on[1]  # it opened on the garment, and not the mat
    user.press("+", "r")
    user.drag((150, 210), (137, 305))  # the edge is at x = 140 here
    assert tie() == pytest.approx((140, 305), abs=1.2)
    user.page.keyboard.down("Alt")
    user.drag(tie(), (143, 260))
    user.page.keyboard.up("Alt")
    assert tie() == pytest.approx((143, 260), abs=0.6)
    user.press("Control+z", "Control+z")
    assert tie().tolist() == [150, 210]
    user.press("Control+Shift+z")
    assert tie()[1] > 300
    user.press("Control+z", "r", "r", "r", "]", "]", "ArrowRight", "Shift+ArrowUp")
    assert tie().tolist() == [151, 200]

    user.press("t")
    user.page.keyboard.type("48,5\n7 1/4 in\n")
    user.wait()
    assert saved().tapes == {aprons.folder / "01.png": pytest.approx({"hem": 485, "bib": 184.15})}
    user.page.get_by_label("hem", exact=True).fill("19")
    user.press("Enter")
    expect(user.page.locator("#problems")).to_contain_text("inches typed as centimetres")
    user.page.get_by_label("hem", exact=True).fill("about 48")
    user.press("Enter")
    expect(user.page.locator("#saved")).to_have_text("Not saved")
    user.shot("taped")

    user.page.get_by_label("hem", exact=True).press("Escape")
    with user.page.expect_file_chooser() as chooser:
        user.touch("Import a sheet")
    sheet = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Photo;Hem (mm)\n1;481\n2;492\n"}
    chooser.value.set_files(sheet)
    expect(user.page.get_by_label("hem", exact=True)).to_have_value("48.1")
    user.press("?")
    expect(user.page.locator("#panel")).to_contain_text("Ctrl+Z")
    user.shot("keys")


def test_a_type_and_its_labels_are_changed_later(aprons, visit):
    hip = 'hip = { across = ["hem_to_tie_left", "hem_to_tie_right"], at = ["tie"], down_mm = 90 }'
    user = visit(aprons.define(1, more=f"[measures]\n{hip}\n").open())
    user.touch("Change hip")
    user.page.get_by_label("Millimetres below tie").fill("-25")
    user.answer("")
    user.touch("tie left")
    user.touch("Rename or remove")
    user.answer("waist left")
    user.page.get_by_label("New columns in").select_option("in")
    user.touch("Tape only")
    user.answer("Tie")
    user.touch("Change tie")
    user.answer("Strap")

    user.page.mouse.move(*user.on_screen((250, 250)))
    user.page.mouse.wheel(0, 120)
    before = user.on_screen((0, 0))
    user.drag((250, 250), (270, 260))
    assert user.on_screen((0, 0))[0] > before[0] + 10
    user.press("l")
    user.click(*(corners := np.roll([*aprons.marks(2).values()], 3, axis=0)))
    data = read_data_set(aprons.folder, {})
    assert (data.type.measures["hip"].at, data.type.measures["hip"].down_mm) == (("waist",), -25)
    assert aprons.read("tape.csv") == "photo,strap (in)\r\n"
    assert data.landmarks[aprons.folder / "02.png"] == pytest.approx(corners, abs=4)
    user.press("Delete")
    assert list(read_data_set(aprons.folder, {}).landmarks) == [aprons.folder / "01.png"]


def test_specimens_are_graded_from_the_keyboard(specimens, visit):
    (specimens.folder / "s2").rename(specimens.folder / "a&amp; #b")
    user = visit(specimens)
    expect(user.page.locator("#hint")).to_contain_text("a&amp; #b")
    user.press("l", "Shift+Digit3", "4", "2", "Control+z")
    user.shot("graded")
    graded = {path.parent.as_posix() for path in specimens.folder.glob("*/*/light_000.png")}
    folders = ("SA-3.5/a&amp; #b", "sa 4/001", "sa 4/s3", "s4/first", "s4/second")
    assert graded == {(specimens.folder / one).as_posix() for one in folders}
    expect(user.page.locator("#progress")).to_have_text("3 of 4 graded")
