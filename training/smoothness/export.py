"""Trained graders as ONNX graphs, from `features` (float32 rows) to `score` (one for each row)."""

import warnings
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, compose, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier

from hemlight.training.smoothness.gaussian_process import Process
from hemlight.training.smoothness.ocf_lne import OCFLNE
from hemlight.training.smoothness.ordinal import OrdinalGrader

OPSETS = {"": 17, "ai.onnx.ml": 3}
IR_VERSION = 8


def export_ocf_lne(ensemble: OCFLNE, values: ArrayLike) -> bytes:
    """The score is the one of `values`, which match `classes_`, that the members' median picks."""
    graph = _Graph(ensemble.n_features_in_)
    votes = graph.node(
        "Concat", *(graph.prediction(m, "features") for m in ensemble.estimators_), axis=1
    )
    majority = np.array([len(ensemble.estimators_) // 2 + 1])
    median = graph.node("ReduceMin", graph.node("TopK", votes, majority, outputs=2), axes=[1])
    index = graph.node("Cast", median, to=TensorProto.INT64)
    return graph.finish(graph.node("Gather", np.asarray(values, float), index))


def export_ordinal(grader: OrdinalGrader, first: float, step: float) -> bytes:
    """The score is the unrounded rank, on a scale that rises from `first` by `step`."""
    graph = _Graph(grader.n_features_in_)
    features = graph.node("Cast", "features", to=TensorProto.DOUBLE)
    clipped = graph.node("Min", graph.node("Max", features, grader.lowest_), grader.highest_)
    standard = graph.node("Div", graph.node("Sub", clipped, grader.centre_), grader.spread_)

    blend = grader.blend_
    forest = graph.prediction(blend.forest, graph.node("Cast", standard, to=TensorProto.FLOAT))
    prior = graph.node("MatMul", features, np.eye(grader.n_features_in_, 1) * grader.has_prior)
    smooth = graph.node("Mul", _process(graph, blend.process, standard), 1 - blend.forest_share)
    rough = graph.node("Mul", forest, blend.forest_share)
    latent = graph.node("Add", prior, graph.node("Add", smooth, rough))

    # A piecewise-linear function is a sum of ramps.
    knots, ranks = grader.thresholds_.knots()
    ramps = graph.node("Div", graph.node("Sub", latent, knots[:-1]), np.diff(knots))
    ramps = graph.node("Min", graph.node("Max", ramps, 0.0), 1.0)
    rise = graph.node("MatMul", ramps, step * np.diff(ranks)[:, None])
    return graph.finish(graph.node("Add", rise, first + step * ranks[0]))


def _process(graph: "_Graph", process: Process, standard: str) -> str:
    kernel, weights = process.kernel, process.weights[:, None]
    centres = graph.node("Cast", process.centres.astype(np.float32), to=TensorProto.DOUBLE)
    gaps = graph.node("Sub", graph.node("Unsqueeze", standard, np.array([1])), centres)
    distances = graph.node("ReduceL2", gaps, axes=[2], keepdims=0)
    nearness = graph.node("Exp", graph.node("Mul", distances, -kernel.gamma))
    radial = graph.node("MatMul", nearness, kernel.radial * weights)
    linear = graph.node("MatMul", standard, kernel.linear * process.centres.T @ weights)
    return graph.node("Add", graph.node("Add", radial, linear), process.offset)


class _Graph:
    """Collects nodes. An input is a node's name, or a constant."""

    def __init__(self, feature_count: int) -> None:
        self._feature_count = feature_count
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> str:
        """Add a node and return the name of its first output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [f"{operator}_{len(self._nodes)}_{index}" for index in range(outputs)]
        self._nodes.append(helper.make_node(operator, names, results, **attributes))
        return results[0]

    def prediction(self, estimator: Any, features: str) -> str:
        """Add a scikit-learn estimator, and return its predictions as a column of doubles."""
        if isinstance(estimator, DummyClassifier):
            zeros = self.node("MatMul", features, np.zeros((self._feature_count, 1), np.float32))
            result = self.node("Add", zeros, np.float32(estimator.classes_[0]))
        else:
            with warnings.catch_warnings():  # skl2onnx reads an SVM's unused, deprecated fields
                warnings.filterwarnings("ignore", "Attribute `prob[AB]_`", FutureWarning)
                model = to_onnx(
                    estimator,
                    np.zeros((1, self._feature_count), np.float32),
                    options={"zipmap": False} if is_classifier(estimator) else None,
                    target_opset=OPSETS,
                )
            part = compose.add_prefix_graph(model.graph, f"part_{len(self._nodes)}_")
            self._nodes += [helper.make_node("Identity", [features], [part.input[0].name])]
            self._nodes += part.node
            self._constants += part.initializer
            result = self.node("Reshape", part.output[0].name, np.array([-1, 1]))
        return self.node("Cast", result, to=TensorProto.DOUBLE)

    def finish(self, score: str) -> bytes:
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [score], ["score"])],
            "grader",
            [
                helper.make_tensor_value_info(
                    "features", TensorProto.FLOAT, [None, self._feature_count]
                )
            ],
            [helper.make_tensor_value_info("score", TensorProto.DOUBLE, [None, 1])],
            self._constants,
        )
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        onnx.checker.check_model(model)
        return bytes(model.SerializeToString())

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
