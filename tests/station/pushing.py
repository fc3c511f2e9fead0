"""What the tests of updates share."""

from msgspec.structs import replace

from hemlight.garment.model import starter_model
from hemlight.model.bundle import write_bundle
from hemlight.spec.chart import Chart, Limits, Row
from hemlight.spec.style import Style
from hemlight.station.styles import BundledStyles


def tshirts(longer_mm):
    """The starter, with every T-shirt's chest read that much longer."""
    model = starter_model()
    own = model.types["tshirt"]
    chest = own.regressions["chest"]
    chest = replace(chest, intercept_mm=chest.intercept_mm + longer_mm)
    own = replace(own, regressions=own.regressions | {"chest": chest})
    return replace(model, types=model.types | {"tshirt": own})


def with_kilts(model):
    """With a type that the starter lacks, and that is read just as a skirt is."""
    skirt = model.types["skirt"]
    own = replace(skirt, type=replace(skirt.type, name="kilt"))
    return replace(model, types=model.types | {"kilt": own})


def style(name="Polo", chest_mm=500.0, **fields):
    limits = {"M": Limits(chest_mm, chest_mm - 40, chest_mm + 40)}
    chart = Chart((Row("chest", "A2", ("M",), limits, "chest"),), "mm", ("chest",))
    return Style(**{"name": name, "type": "tshirt", "chart": chart} | fields)


def files(folder):
    paths = [*folder.glob("*.zip"), *folder.glob("styles/*.json")]
    return {path.name: path.read_bytes() for path in paths}


def bundle(path, model=None, *styles, **sections):
    write_bundle(path, sections | ({"garment": model.members()} if model else {}))
    for one in styles:
        BundledStyles(path).save(one)
    return path
