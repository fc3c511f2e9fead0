import pytest

from hemlight.garment.types import starter_types
from hemlight.spec import read_chart


@pytest.fixture
def read(tmp_path):
    """Read a chart from text, in which | stands for a line's end."""

    def chart(text, garment="tshirt", **options):
        path = tmp_path / "chart.csv"
        path.write_text(text.replace("|", "\n"), "utf-8")
        return read_chart(path, starter_types()[garment].measures, **options)

    return chart
