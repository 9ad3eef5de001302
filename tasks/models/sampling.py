"""Seeded posterior samplers that know nothing of the model, and their diagnostics."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from stillhere.tasks.models.arrays import Array

# dynesty aborts on NaN, so a point the model cannot evaluate gets a hopeless finite value.
_HOPELESS = -1e100
# The proposal adapts after this many steps, or sooner if the chains have made this many in all.
_ADAPT_EVERY, _ADAPT_AFTER = 100, 800
_BEST_ACCEPTANCE = 0.25


@dataclass(frozen=True)
class Posterior:
    """Equally weighted draws, one per row, with what their sampler can say about them.

    `effective_size` is the least over the parameters and `r_hat` the greatest. Chains have no
    evidence, and nested sampling has no R-hat.
    """

    draws: Array
    effective_size: float
    converged: bool
    r_hat: float | None = None
    log_evidence: float | None = None
    log_evidence_error: float | None = None


def nested(
    log_likelihood: Callable[[Array], float],
    prior_transform: Callable[[Array], Array],
    dimensions: int,
    *,
    seed: int,
    live_points: int = 200,
    max_calls: int = 200_000,
    sample: str = "unif",
    bound_below: float = 50.0,
    dlogz: float = 0.1,
) -> Posterior:
    """Nested sampling (Skilling 2004) with dynesty.

    `prior_transform` maps the unit cube to the parameters. `sample` and `dlogz` are dynesty's:
    "unif" is the quickest on a compact posterior, "rwalk" or "rslice" the safer on a long curved
    ridge. Points come from the whole cube until fewer than `bound_below` per cent are accepted.
    A run cut short by `max_calls` is not `converged`.
    """
    import dynesty  # a second to import, and most nights never sample

    def finite_log_likelihood(point: Array) -> float:
        value = float(log_likelihood(point))
        return value if value > _HOPELESS else _HOPELESS

    rng = np.random.default_rng(seed)
    sampler = dynesty.NestedSampler(
        finite_log_likelihood,
        prior_transform,
        dimensions,
        nlive=live_points,
        sample=sample,
        # A fixed margin round the bounds costs far less than bootstrapping one at each update.
        bootstrap=0,
        enlarge=1.5,
        first_update={"min_ncall": 2 * live_points, "min_eff": bound_below},
        rstate=rng,
    )
    sampler.run_nested(dlogz=dlogz, maxcall=max_calls, print_progress=False)
    results = sampler.results
    return Posterior(
        draws=results.samples_equal(rstate=rng),
        effective_size=float(1 / np.sum(results.importance_weights() ** 2)),
        converged=bool(np.sum(results.ncall) < max_calls),
        log_evidence=float(results.logz[-1]),
        log_evidence_error=float(results.logzerr[-1]),
    )


def metropolis(
    log_density: Callable[[Array], Array],
    starts: Array,
    covariance: Array,
    *,
    seed: int,
    steps: int = 20_000,
    burn_in: int = 2_000,
    thin: int = 10,
) -> Posterior:
    """Random-walk Metropolis-Hastings, with one chain for each row of `starts`.

    `log_density` maps one point per chain to one value per chain, -inf or NaN outside the support.
    `covariance` is a first guess at the posterior's. The proposal learns its shape and size during
    the burn-in (Haario, Saksman and Tamminen 2001), which counts among the `steps`, and is then
    fixed, so that the draws kept come from a true Markov chain.
    """
    rng = np.random.default_rng(seed)
    current = np.array(starts, dtype=float)
    dimensions = current.shape[1]
    density = np.nan_to_num(log_density(current), nan=_HOPELESS, neginf=_HOPELESS)
    path = np.empty((steps, *current.shape))
    noise = rng.standard_normal(path.shape)
    log_uniform = -rng.standard_exponential(path.shape[:2])
    root, size, accepted = np.linalg.cholesky(covariance), 2.38 / np.sqrt(dimensions), 0.0
    interval = min(_ADAPT_EVERY, math.ceil(_ADAPT_AFTER / len(current)))
    for step in range(steps):
        proposal = current + size * noise[step] @ root.T
        proposed = log_density(proposal)
        accept = proposed - density > log_uniform[step]
        current[accept], density[accept] = proposal[accept], proposed[accept]
        path[step] = current
        if step < burn_in:
            accepted += accept.mean()
            if (step + 1) % interval == 0:
                size *= np.exp(2 * (accepted / interval - _BEST_ACCEPTANCE))
                seen = np.cov(path[step // 2 : step + 1].reshape(-1, dimensions).T)
                root, accepted = np.linalg.cholesky(0.9 * seen + 0.1 * root @ root.T), 0.0
    return from_chains(path[burn_in::thin].swapaxes(0, 1))


def from_chains(chains: Array) -> Posterior:
    """Pool and judge Markov chains shaped (chain, draw, parameter)."""
    worst, fewest = float(r_hat(chains).max()), float(effective_size(chains).min())
    return Posterior(
        draws=chains.reshape(-1, chains.shape[-1]),
        effective_size=fewest,
        converged=worst < 1.05 and fewest >= 100,
        r_hat=worst,
    )


def r_hat(chains: Array) -> Array:
    """Each parameter's rank-normalised split R-hat (Vehtari et al. 2021, eq. 4 and 14)."""
    within, total = _variances(_normal_scores(chains))
    return np.sqrt(np.divide(total, within, out=np.full_like(total, np.inf), where=within > 1e-12))


def effective_size(chains: Array) -> Array:
    """Each parameter's bulk effective sample size (Vehtari et al. 2021, eq. 10 to 13)."""
    scores = _normal_scores(chains)
    count, length, _ = scores.shape
    within, total = _variances(scores)
    spectrum = np.fft.rfft(scores - scores.mean(axis=1, keepdims=True), 2 * length, axis=1)
    lagged = np.fft.irfft(np.abs(spectrum) ** 2, axis=1)[:, :length].mean(axis=0) / (length - 1)
    correlation = 1 - (within - lagged) / np.maximum(total, np.finfo(float).tiny)
    pairs = correlation[0 : length - 1 : 2] + correlation[1:length:2]
    # Geyer's initial monotone sequence: past the first negative pair there is only noise.
    time = 2 * np.minimum.accumulate(pairs, axis=0).clip(min=0).sum(axis=0) - 1
    return count * length / np.maximum(time, 1 / np.log10(count * length))


def _normal_scores(chains: Array) -> Array:
    """Each chain split in two, with every draw replaced by the normal quantile of its rank."""
    half = chains.shape[1] // 2
    halves = np.concatenate([chains[:, :half], chains[:, -half:]])
    columns = halves.reshape(-1, halves.shape[-1]).T
    ranks = np.empty_like(columns)
    for rank, column in zip(ranks, columns, strict=True):
        _, position, ties = np.unique(column, return_inverse=True, return_counts=True)
        rank[:] = (np.cumsum(ties) - (ties - 1) / 2)[position]
    return ndtri((ranks.T - 3 / 8) / (columns.shape[1] + 1 / 4)).reshape(halves.shape)


def _variances(chains: Array) -> tuple[Array, Array]:
    """The variance within chains, and the pooled estimate that adds the variance between them."""
    within = chains.var(axis=1, ddof=1).mean(axis=0)
    between = chains.mean(axis=1).var(axis=0, ddof=1)
    return within, within * (1 - 1 / chains.shape[1]) + between
