"""Two demonstrations that need no table: regression on ±1 labels, and Bayes' rule with boxes."""

from dataclasses import dataclass, field

import numpy as np

from generator.data.streams import stream
from generator.experiments.classification.settings import Box, TooCorrect
from generator.learning.arrays import Floats


@dataclass(frozen=True)
class Attempt:
    """Two linear rules for the same points. Each is (b, w₁, w₂), and says +1 where b + w·x > 0."""

    rows: int
    regression: Floats
    regression_mistakes: int
    svm: Floats
    svm_mistakes: int
    points: Floats = field(repr=False)
    labels: Floats = field(repr=False)


@dataclass(frozen=True)
class Boxes:
    priors: Floats
    likelihoods: Floats  # P(blue | box)
    blue: float  # P(blue)
    posteriors: Floats  # P(box | blue)
    contents: tuple[Box, ...] = field(repr=False)


def regress_on_labels(settings: TooCorrect, seed: int) -> dict[str, Attempt]:
    """Fit two separate clusters, then again with a third that is "too correct"."""
    rng = stream(seed, "classes/too-correct")

    def disc(centre: complex, count: int) -> Floats:
        radii, turns = np.sqrt(rng.random(count)), rng.random(count)
        points = centre + radii * np.exp(2j * np.pi * turns)
        return np.column_stack([points.real, points.imag])

    near = np.vstack([disc(-1 + 0.7j, settings.near), disc(1 - 0.7j, settings.near)])
    points = np.vstack([near, disc(9 - 5j, settings.far)])
    labels = np.repeat([-1.0, 1.0], [settings.near, settings.near + settings.far])
    return {"near": _attempt(near, labels[: len(near)]), "far": _attempt(points, labels)}


def _attempt(points: Floats, labels: Floats) -> Attempt:
    from sklearn.svm import SVC

    design = np.column_stack([np.ones(len(points)), points])
    regression = np.asarray(np.linalg.lstsq(design, labels, rcond=None)[0], dtype=np.float64)
    machine = SVC(kernel="linear").fit(points, labels)
    svm = np.append(machine.intercept_, machine.coef_)

    def mistakes(rule: Floats) -> int:
        return int((labels * (design @ rule) <= 0).sum())

    return Attempt(
        rows=len(labels),
        regression=regression,
        regression_mistakes=mistakes(regression),
        svm=svm,
        svm_mistakes=mistakes(svm),
        points=points,
        labels=labels,
    )


def which_box(boxes: tuple[Box, ...]) -> Boxes:
    """Which box did a blue ball come from?"""
    weights = np.array([box.weight for box in boxes])
    priors = weights / weights.sum()
    likelihoods = np.array([box.blue / (box.blue + box.green) for box in boxes])
    joint = priors * likelihoods
    return Boxes(priors, likelihoods, float(joint.sum()), joint / joint.sum(), boxes)
