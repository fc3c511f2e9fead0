"""A garment model's weights, as pictures."""

from hemlight.garment.model import TypeModel
from hemlight.training.evaluate.page import Heatmap, heatmap

_FIVE_FEATURES = ["start x", "start y", "end x", "end y", "angle"]
_OWN_LINE = "its own line, as drawn"


def crf_pictures(own: TypeModel) -> dict[str, Heatmap]:
    """By their captions."""
    parts, crf = own.type.parts, own.crf
    if own.published:
        return {
            "How each feature of a segment counts towards each part": heatmap(
                crf.unary.T, parts, [*_FIVE_FEATURES, "bias"]
            ),
            "How each part (row) favours the part of the next segment (column)": heatmap(
                crf.pairwise, parts, parts
            ),
        }
    # These features are learned, so have no names; the bias would drown them.
    return {
        "How each learned feature (column) counts towards a segment's part": heatmap(
            crf.unary[:-1].T, parts, []
        ),
        "How each counts towards a part's starting at that segment": heatmap(
            crf.pairwise[:-1].T, parts, []
        ),
    }


def lasso_picture(own: TypeModel) -> Heatmap | None:
    """A column for each measure, and a row for each length that any of them uses."""
    columns = [{_OWN_LINE: float(one.geometric)} | one.weights for one in own.regressions.values()]
    used = list(dict.fromkeys(name for one in columns for name, weight in one.items() if weight))
    table = [[column.get(name, 0) for column in columns] for name in used]
    return heatmap(table, used, list(own.regressions)) if used else None
