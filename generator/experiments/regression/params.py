"""The settings of a regression chapter. docs/kinds/regression.md explains each."""

from typing import Annotated

from msgspec import Meta

from generator.data.table import TableFile
from generator.experiments._tabular.settings import Penalty
from generator.params import Settings

MAX_DEGREE = 10  # beyond it, plain powers are too nearly parallel


class DataFile(TableFile, frozen=True, kw_only=True):
    """With no `x`, every usable column but `y` and those in `ignore`."""

    y: str
    x: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


class Params(Settings, frozen=True):
    data: DataFile
    degrees: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(min_length=1)] = ()
    lambdas: Annotated[tuple[Penalty, ...], Meta(max_length=30)] = ()
    folds: Annotated[int, Meta(ge=2, le=20)] = 5

    def __post_init__(self) -> None:
        if max(self.degrees, default=0) > MAX_DEGREE:
            raise ValueError(f"With many columns, the highest degree is {MAX_DEGREE}.")
