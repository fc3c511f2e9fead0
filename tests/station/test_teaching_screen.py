"""The supervisor's panels for teaching and for updates, in Chromium."""

from playwright.sync_api import expect

from hemlight.cli import main
from hemlight.simulator.rig.world import Scene, Shirt
from tests.station.pushing import bundle, tshirts
from tests.station.test_screen import as_supervisor, keep_running, touch, type_in, visit

__all__ = ["keep_running", "visit"]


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
