"""The keys of a classification chapter."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from generator.data.table import TableFile
from generator.errors import suggest
from generator.params import Settings

MAX_CLASSES = 30
MAX_FEATURES = 100

Model = Literal[
    "separate", "shared", "gaussian_naive", "bernoulli_naive", "perceptron", "svm", "logistic"
]
FULL_COVARIANCE: tuple[Model, ...] = ("separate", "shared")
Count = Annotated[int, Meta(ge=1, le=12)]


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
    data: TableFile
    class_column: str
    features: Annotated[tuple[str, ...], Meta(min_length=1, max_length=MAX_FEATURES)]
    classes: Annotated[tuple[str, ...], Meta(max_length=MAX_CLASSES)] = ()
    plane: Annotated[tuple[str, ...], Meta(max_length=2)] = ()
    extra: Annotated[tuple[str, ...], Meta(max_length=MAX_FEATURES)] = ()
    test_share: Annotated[float, Meta(gt=0, le=0.9)] = 0.25
    split: Split | None = None
    explore: Annotated[tuple[str, ...], Meta(max_length=8)] = ()
    translate: bool = False
    published: tuple[Published, ...] = ()
    too_correct: TooCorrect | None = None
    boxes: Annotated[tuple[Box, ...], Meta(max_length=4)] = ()

    def __post_init__(self) -> None:
        columns = [self.class_column, *self.features, *self.extra]
        for names in (columns, self.classes, self.plane, self.explore):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"'{repeated[0]}' is named twice")
        for key, names in {"plane": self.plane, "explore": self.explore}.items():
            if unknown := [name for name in names if name not in self.features]:
                hint = suggest(unknown[0], self.features)
                raise ValueError(f"'{unknown[0]}' is in `{key}` but not in `features`. {hint}")
        if len(self.explore) == 1:
            raise ValueError("`explore` takes at least two features")
        tried = {(model, len(columns)) for model, _, columns in self.trials()}
        for quote in self.published:
            if (quote.model, quote.features) not in tried:
                raise ValueError(
                    f"`published` has {quote.model} on {quote.features} features,"
                    " which this chapter does not fit"
                )

    def plane_columns(self) -> list[int]:
        """The positions, among the features, of the one or two that the figures show."""
        return [self.features.index(name) for name in self.plane or self.features[:2]]

    def trials(self) -> list[tuple[Model, str, list[int]]]:
        """Every model to fit, with the name and the columns of its set of features."""
        plane = self.plane_columns()
        sets = {"plane": plane} if len(plane) < len(self.features) else {}
        sets["all"] = list(range(len(self.features)))
        extended = {"extra": list(range(len(self.features + self.extra)))} if self.extra else {}
        return [
            (model, name, columns)
            for model in get_args(Model)
            for name, columns in (sets | extended if model in FULL_COVARIANCE else sets).items()
        ]
