import os

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from hemlight.training.smoothness import gaussian_process
from hemlight.training.smoothness.export import export_ocf_lne, export_ordinal
from hemlight.training.smoothness.folds import specimen_folds
from hemlight.training.smoothness.ocf_lne import OCFLNE
from hemlight.training.smoothness.ordinal import OrdinalGrader


def archive(count, seed=0, slip=0.2, blur=0.15):
    """Features, labels of which some are a step off, and the true ranks."""
    random = np.random.default_rng(seed)
    position = random.uniform(-0.5, 4.5, count)
    features = np.column_stack([position, position**2, 0 * position]) + random.normal(
        0, blur, (count, 3)
    )
    truth = position.round().astype(int)
    slips = random.choice([-1, 0, 1], count, p=[slip / 2, 1 - slip, slip / 2])
    return features.astype(np.float32), np.clip(truth + slips, 0, 4), truth


def run_onnx(graph, features):
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    import onnxruntime

    return onnxruntime.InferenceSession(graph).run(["score"], {"features": features})[0].ravel()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [OCFLNE(folds=2), OrdinalGrader(trees=8, leaf_sizes=(2,))],
    ids=["paper", "default"],
)
def test_scikit_learns_checks_pass(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
    assert len(results) > 40
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_folds_keep_a_specimen_together_and_test_each_picture_once():
    specimens = np.repeat(np.arange(27), 3)
    folds = specimen_folds(specimens % 9, specimens, 10)
    assert len(folds) == 10
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(81))
    assert not any(np.isin(specimens[test], specimens[train]).any() for train, test in folds)


def test_a_second_picture_cannot_vouch_for_a_wrong_label():
    features, labels, truth = (np.repeat(each, 2, axis=0) for each in archive(100))
    nearest = OCFLNE(KNeighborsClassifier(1))
    blind = np.mean(nearest.fit(features, labels).noise_[labels != truth] != 0)
    grouped = nearest.fit(features, labels, np.arange(200) // 2).noise_[labels != truth]
    assert blind < 0.3 < 0.6 < np.mean(grouped != 0)


def test_each_member_learns_its_own_correction_of_the_labels():
    features = np.array([-9, *range(1, 29), 38])[:, None]
    labels = np.repeat([0, 1, 2], 10)
    labels[[0, 29]] = 2, 0
    ensemble = OCFLNE(KNeighborsClassifier(3, weights="distance"), folds=30)
    ensemble.fit(features, labels)
    assert ensemble.noise_[[0, 15, 29]].tolist() == [-2, 0, 2]
    learned = [member.predict([[-9], [38]]).tolist() for member in ensemble.estimators_]
    assert learned == [[2, 0], [2, 1], [2, 2], [1, 0], [0, 0]]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "classifier",
    [SVC(), KNeighborsClassifier(4), RandomForestClassifier(4), MLPClassifier((6,), max_iter=30)],
    ids=["SVM", "k-NN", "forest", "network"],
)
def test_the_exported_ensemble_gives_the_same_grades(classifier):
    """An even count of neighbours or trees makes many ties."""
    features, labels, _ = archive(120, slip=0.5, blur=0.6)
    grades = np.array([1, 2, 3, 3.5, 5])
    ensemble = OCFLNE(make_pipeline(StandardScaler(), classifier), folds=3).fit(features, labels)
    fresh = archive(500, seed=1, blur=0.6)[0]
    exported = run_onnx(export_ocf_lne(ensemble, grades), fresh)
    np.testing.assert_array_equal(exported, grades[ensemble.predict(fresh)])


def test_ties_among_an_svms_own_votes_break_alike_when_exported():
    random = np.random.default_rng(0)
    features, fresh = random.normal(size=(2, 300, 6)).astype(np.float32)
    ensemble = OCFLNE(SVC(C=100, decision_function_shape="ovo"), folds=2)
    ensemble.fit(features, random.integers(0, 3, 300))
    wins = ensemble.estimators_[0].decision_function(fresh) > 0
    assert np.sum((wins[:, 0] == wins[:, 2]) & (wins[:, 0] != wins[:, 1])) > 0
    np.testing.assert_array_equal(
        run_onnx(export_ocf_lne(ensemble, [0, 1, 2]), fresh), ensemble.predict(fresh)
    )


@pytest.mark.parametrize(
    ("votes", "median"), [((0, 0, 4, 4, 1), 1), ((4, 3, 2, 1, 0), 2), ((3, 0, 3, 0, 4), 3)]
)
def test_a_tied_vote_goes_to_the_median_in_both(votes, median):
    features, labels, _ = archive(40)
    ensemble = OCFLNE(folds=2).fit(features, labels)
    ensemble.estimators_ = [DummyClassifier().fit(features[:1], [vote]) for vote in votes]
    assert set(ensemble.predict(features)) == {median}
    assert set(run_onnx(export_ocf_lne(ensemble, range(5)), features)) == {median}


@pytest.mark.parametrize("has_prior", [False, True])
def test_the_exported_default_gives_the_same_scores(has_prior):
    features, labels, _ = archive(80)
    grader = OrdinalGrader(has_prior=has_prior, trees=30).fit(features, labels)
    fresh = 1.3 * archive(300, seed=1)[0]
    exported = run_onnx(export_ordinal(grader, 1, 0.5), fresh)
    np.testing.assert_allclose(exported, 1 + 0.5 * grader.predict_rank(fresh), atol=1e-4)
    np.testing.assert_array_equal(np.clip(np.rint(2 * exported - 2), 0, 4), grader.predict(fresh))


def test_the_default_sees_through_slipped_labels_and_knows_how_sure_it_is():
    fresh, _, truth = archive(2000, seed=9)
    widths = []
    for features, labels, _ in (archive(300, seed) for seed in range(3)):
        grader = OrdinalGrader(trees=40).fit(features, labels)
        low, high = grader.predict_interval(fresh).T
        assert grader.score(fresh, truth) > 0.88
        assert np.mean((low <= truth) & (truth <= high)) > 0.95
        widths.append(np.mean(high - low))
    assert np.mean(widths) < 1


@pytest.mark.parametrize("most_centres", [800, 20])
def test_the_process_knows_what_it_would_predict_without_each_sample(monkeypatch, most_centres):
    monkeypatch.setattr(gaussian_process, "MOST_CENTRES", most_centres)
    features, labels, _ = archive(50)
    features = StandardScaler().fit_transform(features.astype(float))
    process = gaussian_process.fit_process(features, labels.astype(float))
    cross = process.kernel(features, process.centres)
    covariance = cross @ np.linalg.solve(process.kernel(process.centres, process.centres), cross.T)
    others = covariance[1:, 1:] + process.kernel.noise * np.eye(49)
    refitted = covariance[0, 1:] @ np.linalg.solve(others, labels[1:] - process.offset)
    assert len(process.centres) == min(50, most_centres)
    assert process.held_out[0] == pytest.approx(process.offset + refitted)
