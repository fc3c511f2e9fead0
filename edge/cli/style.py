"""`hemlight style`: make or change a style, on a box or in a bundle that is to be pushed."""

import argparse
from pathlib import Path

import msgspec

from hemlight.cli.chart_options import add_chart_options, chart_from
from hemlight.cli.output import Status
from hemlight.cli.places import add_data_option
from hemlight.errors import HemlightError
from hemlight.garment.types import Definition
from hemlight.spec.style import NO_CHART
from hemlight.station.documents import read_document
from hemlight.station.drafts import Draft, drafted_style
from hemlight.station.forecast import forecast
from hemlight.station.models import Models
from hemlight.station.settings import DATA
from hemlight.station.site import Folder
from hemlight.station.styles import BundledStyles, Styles


class _Points(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    measures: dict[str, Definition]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a new style's, or one to replace")
    parser.add_argument("--type", required=True, help="the type of garment")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="without one, it is only graded")
    parser.add_argument(
        "--barcode", action="append", default=[], metavar="CODE=SIZE", help="repeatable"
    )
    parser.add_argument(
        "--advisory",
        action="append",
        default=[],
        metavar="MEASURE",
        help="show and record this measure, but let it decide nothing; repeatable",
    )
    parser.add_argument("--lowest-grade", type=float, metavar="GRADE", help="of smoothness")
    parser.add_argument(
        "--points", type=Path, metavar="FILE", help="TOML that moves measures to a buyer's points"
    )
    parser.add_argument(
        "--edge-height-mm",
        type=float,
        nargs=2,
        metavar=("HEIGHT", "ERROR"),
        help="how high these garments' edges stand, and how far out that may be",
    )
    parser.add_argument(
        "--bundle", type=Path, metavar="FILE", help="put it in this bundle, and not on this box"
    )
    add_data_option(parser)
    add_chart_options(parser)


def run(arguments: argparse.Namespace) -> Status:
    folder, bundle = Folder(arguments.data), arguments.bundle
    if not bundle and folder.root == DATA and not DATA.is_dir():
        raise HemlightError("this is not a box: give --bundle, and then push that")
    models = Models(bundle or folder)
    styles = BundledStyles(bundle) if bundle else Styles(folder.styles)
    if unsized := [text for text in arguments.barcode if "=" not in text]:
        raise HemlightError(f"--barcode {unsized[0]} is not CODE=SIZE")
    draft = Draft(
        arguments.name,
        models.garment.type_named(arguments.type),
        arguments.chart and str(arguments.chart),
        advisory=tuple(arguments.advisory),
        barcodes=dict(text.rsplit("=", 1) for text in arguments.barcode),
        lowest_grade=arguments.lowest_grade,
        definitions=arguments.points and read_document(arguments.points, _Points).measures,
        edge_height_mm=arguments.edge_height_mm and tuple(arguments.edge_height_mm),
    )
    measures = models.measures_of(draft.type)
    chart = chart_from(arguments, arguments.chart, measures) if arguments.chart else NO_CHART
    style = drafted_style(draft, chart, styles.by_name.get(draft.style_name))
    ahead = forecast(style, models, [])
    styles.save(style)

    is_released = style.release_with(models.name_for(style))
    print(f"Saved {style.name}, in sizes {', '.join(chart.sizes)}.")
    print("It stays released." if is_released else "It is in trial until a supervisor releases it.")
    for name, one in ahead.items():
        amber = "advisory" if name in style.advisory else f"{one.amber:.0%} amber"
        print(f"  {name:<16}+/- {one.doubt_mm:4.1f} mm  {amber:<11} from {one.basis}")
    for row in style.binding_chart.unchecked:
        print(f'Nothing can pass until "{row}" is given to --map or --waive.')
    return Status.OK
