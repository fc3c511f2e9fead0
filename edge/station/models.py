"""The weights in service, and how each style uses them."""

import contextlib
from pathlib import Path

import msgspec

from hemlight.errors import HemlightError
from hemlight.garment.model import SECTION as GARMENT
from hemlight.garment.model import GarmentModel, read_model
from hemlight.garment.reading import REVISION
from hemlight.garment.records import Measure
from hemlight.garment.weights import to_json
from hemlight.model.bundle import read_sections
from hemlight.smoothness import SmoothnessModel, load_model
from hemlight.smoothness.model import SECTION as SMOOTHNESS
from hemlight.spec.style import Style
from hemlight.station.names import digest
from hemlight.station.site import Folder


class Models:
    """The weights of a box, or of a bundle, where it has any, and otherwise the starter's."""

    def __init__(self, source: Folder | Path) -> None:
        if isinstance(source, Folder):
            files = {section: path for section, path in source.model_files.items() if path.exists()}
        else:
            files = dict.fromkeys(read_sections(source) if source.exists() else (), source)
        self.garment: GarmentModel = read_model(files.get(GARMENT))
        self.smoothness: SmoothnessModel = load_model(files.get(SMOOTHNESS))
        self.smoothness_name = digest(b"".join(self.smoothness.members().values()))
        self.simulated_readings: dict[str, list[dict[str, Measure]]] = {}
        """Kept for forecasts, by `name_for`, since they take a Pi seconds to make."""
        shared = to_json(self.garment.shared)
        self.type_names = {
            name: digest(shared + to_json(one)) for name, one in self.garment.types.items()
        }
        """A digest of all the weights that each type reads."""

    def measures_of(self, type_name: str) -> list[str]:
        return list(self.garment.types[self.garment.type_named(type_name)].regressions)

    def garment_for(self, style: Style) -> GarmentModel:
        """The model, with the style's measures moved to its buyer's points."""
        name = self.garment.type_named(style.type)
        if not style.definitions:
            return self.garment
        replace, model = msgspec.structs.replace, self.garment.types[name]
        if unknown := style.definitions.keys() - model.regressions.keys():
            raise HemlightError(f"a {name} has no measure {min(unknown)} to move")
        fields = msgspec.structs.asdict(model.type)
        fields["measures"] = model.type.measures | style.definitions
        try:
            moved = replace(model, type=type(model.type)(**fields))
        except ValueError as error:
            raise HemlightError(f"style {style.name}: {error}") from error
        return replace(self.garment, types=self.garment.types | {name: moved})

    def check_style(self, style: Style) -> None:
        """Refuse one whose garments these weights could never pass."""
        try:
            self.garment_for(style)
            if lacking := style.binding_measures - set(self.measures_of(style.type)):
                raise HemlightError(f"the model has no {min(lacking)} for a {style.type}")
        except HemlightError as error:
            raise HemlightError(f"style {style.name} cannot be measured: {error}") from error

    def can_measure(self, style: Style) -> bool:
        with contextlib.suppress(HemlightError):
            self.check_style(style)
            return True
        return False

    def name_for(self, style: Style) -> str:
        """Changes whenever the same garment could give other numbers."""
        own = msgspec.json.encode([REVISION, style.definitions, style.edge_height_mm])
        return digest(self.type_names[self.garment.type_named(style.type)].encode() + own)
