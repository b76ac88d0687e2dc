"""Names and marks for fits, in titles and in tables."""

from collections.abc import Sequence

from generator.experiments._tabular.scores import Scores
from generator.experiments.polynomial.params import Params
from generator.text import brief, say


def lambda_label(setting: float, params: Params) -> str:
    """An entry of `lambdas` as it was meant: 0.001/m, not 0.0000667."""
    return f"{brief(setting)}/m" if setting and params.divide_lambdas_by_m else brief(setting)


def fit_labels(
    fits: Sequence[tuple[int, int, float]], params: Params, *, headings: bool = False
) -> list[str]:
    """Name each (m, degree, λ setting) by what tells it from the others, or else by its degree.

    As `headings`, for a table, they start with a capital where they start with a word.
    """
    varying = [i for i in range(3) if len({fit[i] for fit in fits}) > 1] or [1]
    of_degree = "Degree {}" if headings and varying[0] == 1 else "degree {}"
    words = [
        (f"m = {m}", say(of_degree, degree), f"λ = {lambda_label(setting, params)}")
        for m, degree, setting in fits
    ]
    return [say(", ").join(parts[i] for i in varying) for parts in words]


def least_norm_mark(fit: Scores) -> str:
    if fit.least_norm:
        return "†"
    return "‡" if fit.least_norm_folds else ""


def least_norm_note(fits: Sequence[Scores]) -> str:
    """The meaning of each mark that these fits carry."""
    notes = {
        "†": say(
            "† Fewer distinct points than weights, so many curves fit equally well. "
            "This is the one with the least ‖w‖."
        ),
        "‡": say(
            "‡ With a fold held out, there are fewer distinct points than weights. "
            "The fold's fit is then the one with the least ‖w‖."
        ),
    }
    marks = set(map(least_norm_mark, fits))
    return " ".join(note for mark, note in notes.items() if mark in marks)
