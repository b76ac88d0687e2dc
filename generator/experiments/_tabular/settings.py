"""Settings and limits that the kinds have in common."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

MAX_LISTED_ROWS = 10_000  # in a result's `datasets`

Penalty = Annotated[float, Meta(ge=0, le=1e30)]


def lambdas_to_try(
    degrees: Sequence[int], lambdas: Sequence[float], usual: Sequence[float]
) -> Sequence[float]:
    """Those that were given. Degrees given without any mean plain least squares."""
    return sorted(set(lambdas)) or ([0.0] if degrees else usual)
