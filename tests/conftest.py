import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data, which belongs to other people and is not in the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as launched:
        yield launched
