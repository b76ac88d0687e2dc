"""Settings and limits that the kinds have in common."""

from typing import Annotated

from msgspec import Meta

MAX_LISTED_ROWS = 10_000  # in a result's `datasets`

Penalty = Annotated[float, Meta(ge=0, le=1e30)]
