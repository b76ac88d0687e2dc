"""The keys of a classification chapter."""

from typing import Annotated, Literal

from msgspec import Meta

from generator.data.table import MAX_FEATURES, TableFile
from generator.errors import suggest
from generator.params import Settings

MAX_CLASSES = 30

Model = Literal[
    "separate", "shared", "gaussian_naive", "bernoulli_naive", "perceptron", "svm", "logistic"
]
FULL_COVARIANCE: tuple[Model, ...] = ("separate", "shared")
Count = Annotated[int, Meta(ge=1, le=12)]


class DataFile(TableFile, frozen=True):
    ignore: tuple[str, ...] = ()


class Split(Settings, frozen=True):
    """Rows are for testing where `column` is at least `test_from`."""

    column: str
    test_from: float


class Published(Settings, frozen=True):
    """Someone else's test accuracy, for a model on this many features."""

    model: Model
    features: int
    accuracy: Annotated[float, Meta(ge=0, le=1)]


class TooCorrect(Settings, frozen=True):
    """Two clusters of `near` points, and `far` more points deep on the side of one of them."""

    near: Annotated[int, Meta(ge=2, le=200)] = 20
    far: Annotated[int, Meta(ge=1, le=200)] = 20


class Box(Settings, frozen=True):
    """Balls in a box, which is picked with a chance in proportion to its weight."""

    blue: Count
    green: Count
    weight: Count


class Params(Settings, frozen=True):
    data: DataFile
    class_column: str
    features: Annotated[tuple[str, ...], Meta(max_length=MAX_FEATURES)] = ()
    classes: Annotated[tuple[str, ...], Meta(max_length=MAX_CLASSES)] = ()
    plane: Annotated[tuple[str, ...], Meta(max_length=2)] = ()
    extra: Annotated[tuple[str, ...], Meta(max_length=MAX_FEATURES)] = ()
    test_share: Annotated[float, Meta(gt=0, le=0.9)] = 0.25
    split: Split | None = None
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    explore: Annotated[tuple[str, ...], Meta(max_length=8)] = ()
    translate: bool = False
    published: tuple[Published, ...] = ()
    too_correct: TooCorrect | None = None
    boxes: Annotated[tuple[Box, ...], Meta(max_length=4)] = ()

    def __post_init__(self) -> None:
        columns = [self.class_column, *self.features, *self.extra]
        for names in (columns, self.classes, self.plane, self.explore):
            for name in names:
                if names.count(name) > 1:
                    raise ValueError(f"'{name}' is named twice")
        for key, names in {"plane": self.plane, "explore": self.explore}.items():
            for name in names:
                if self.features and name not in self.features:
                    hint = suggest(name, self.features)
                    raise ValueError(f"'{name}' is in `{key}` but not in `features`. {hint}")
        if len(self.explore) == 1:
            raise ValueError("`explore` takes at least two features")
