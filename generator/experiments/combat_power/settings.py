"""The keys of chapter.toml."""

from typing import Annotated

from msgspec import Meta

from generator.data.table import TableFile
from generator.params import NonNegative, Settings

DEGREES = range(1, 6)
LAMBDAS = tuple(10.0**power for power in range(-2, 8))
ONE_FOR_EACH_DEGREE = Meta(min_length=len(DEGREES), max_length=len(DEGREES))

ByDegree = Annotated[tuple[NonNegative, ...], ONE_FOR_EACH_DEGREE]
Penalty = Annotated[float, Meta(ge=1e-12, le=1e18)]


class Published(Settings, frozen=True):
    """The lecture's errors, to quote. Each pair is the training error, then the test error."""

    degree_train: ByDegree
    degree_test: ByDegree
    species: tuple[NonNegative, NonNegative]
    everything: tuple[NonNegative, NonNegative]
    penalised_test: NonNegative


class Params(Settings, frozen=True):
    lecture: TableFile  # the few points that the polynomials are fitted to
    data: TableFile | None = None  # all the other Pokémon; without it, they are simulated
    simulate: Annotated[int, Meta(ge=50, le=10_000)] = 200
    train_per_species: Annotated[int, Meta(ge=2, le=200)] = 8
    lambdas: Annotated[tuple[Penalty, ...], Meta(min_length=2, max_length=30)] = LAMBDAS
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    published: Published | None = None
