"""How far a proportion counted in a sample may be from the true one."""

import math
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval: every p for which the count is within Z standard deviations of np.

    Unlike share ± Z standard errors, it stays in [0, 1] and keeps a width at "none" and "all".
    """
    if trials < 1 or not 0 <= successes <= trials:
        raise ValueError(f"{successes} successes in {trials} trials is not a proportion.")

    def lower(count: int) -> float:
        spread = Z * math.sqrt(count * (trials - count) / trials + Z**2 / 4)
        # The smaller root of a quadratic, in the form that is exactly 0 for a count of 0.
        return float(count**2 / trials / (count + Z**2 / 2 + spread))

    return lower(successes), 1 - lower(trials - successes)
