"""The Pareto/NBD likelihood and its first two derivatives, compiled.

Fader and Hardie (2005), "A note on deriving the Pareto/NBD model and related expressions":

    L = Γ(r+x) α^r β^s / Γ(r) · (alive + gone)
    alive = (α+T)^−(r+x) · (β+T)^−s
    gone  = ∫ from t_x to T of s · (α+t)^−(r+x) · (β+t)^−(s+1) dt

Their closed form for `gone` is a difference of two ₂F₁, which overflows for large x, cancels as
t_x nears T and converges slowly when β ≫ α. Here the integral is taken as it stands, in
u = log((m+t) / (m+t_x)) with m = min(α, β). In u the integrand is log-concave and has no
singularity within π of the real line, so about ten Gauss-Legendre nodes give ten digits. The
same nodes are the posterior of the time of leaving, whose moments are the derivatives.
"""

import math

import numpy as np
from numpy.polynomial.legendre import leggauss

from stillhere.tasks.models.arrays import Array, Index
from stillhere.tasks.models.compiled import compiled

# A panel's difficulty is its width times the integrand's log-slope, plus a charge for curvature.
_MOST_DIFFICULTY = 34.0
_CURVATURE = 8.0
_MOST_NODES = 16
_NEGLIGIBLE = 1e-12
_MOMENTS = 14

# Row n holds the n-point rule on [0, 1].
_NODES, _WEIGHTS = np.zeros((2, _MOST_NODES + 1, _MOST_NODES))
for _n in range(1, _MOST_NODES + 1):
    _nodes, _weights = leggauss(_n)
    _NODES[_n, :_n], _WEIGHTS[_n, :_n] = (_nodes + 1) / 2, _weights / 2


@compiled
def _log1p(z: float) -> float:
    """log(1 + z) with the sum's rounding put back: as exact as the C library's, and quicker."""
    rounded = 1 + z
    return math.log(rounded) + (z - (rounded - 1)) / rounded


@compiled
def _log_rising(r: float, x: float) -> float:
    """log Γ(r+x) − log Γ(r), by Stirling's series where subtracting would lose digits."""
    if r < 1e4:
        return math.lgamma(r + x) - math.lgamma(r)
    return (r - 0.5) * _log1p(x / r) + x * (math.log(r + x) - 1 - 1 / (12 * r * (r + x)))


@compiled
def _polygamma(z: float) -> tuple[float, float]:
    """Digamma and trigamma (Abramowitz and Stegun 6.3.18, 6.4.12): numba cannot cache SciPy's."""
    first = second = 0.0
    while z < 8:
        first -= 1 / z
        second += 1 / (z * z)
        z += 1
    y = 1 / (z * z)
    first += math.log(z) - 0.5 / z - y * (1 / 12 - y * (1 / 120 - y * (1 / 252 - y / 240)))
    second += 0.5 * y + (1 + y * (1 / 6 - y * (1 / 30 - y * (1 / 42 - y / 30)))) / z
    return first, second


@compiled
def _add_moments(
    moments: Array,
    weight: float,
    shape: float,
    s: float,
    left: float,
    log_a: float,
    part_a: float,
    log_b: float,
    part_b: float,
) -> None:
    """Add one possible history: observed until t, and having `left` (1) or not (0) just then.

    `log_a` is log(1 + t/α) and `part_a` is t / (α+t); the same in β for `log_b` and `part_b`.
    The four scores are those of log r, log α, log s and log β, less what t does not change.
    """
    g0, g1, g2, g3 = -log_a, shape * part_a, left - s * log_b, (s + left) * part_b - left
    w0, w1, w2, w3 = weight * g0, weight * g1, weight * g2, weight * g3
    moments[0] += w0
    moments[1] += w1
    moments[2] += w2
    moments[3] += w3
    moments[4] += w0 * g0
    moments[5] += w0 * g1
    moments[6] += w0 * g2
    moments[7] += w0 * g3
    moments[8] += w1 * (g1 - 1 + part_a)
    moments[9] += w1 * g2
    moments[10] += w1 * g3
    moments[11] += w2 * g2 - weight * s * log_b
    moments[12] += w2 * g3 + weight * s * part_b
    moments[13] += w3 * g3 - weight * (s + left) * part_b * (1 - part_b)


@compiled
def _student(
    r: float,
    alpha: float,
    s: float,
    beta: float,
    x: float,
    t_x: float,
    T: float,
    moments: Array,
    work: Array,
) -> tuple[float, float, float]:
    """log L without its gamma functions; then `alive` and `alive + gone` on a common scale.

    Adds the moments of the scores, on that scale, unless `moments` is empty.
    """
    shape, a, b = r + x, alpha + t_x, beta + t_x
    log_a, log_b = _log1p(t_x / alpha), _log1p(t_x / beta)
    rise_a, rise_b = _log1p((T - t_x) / a), _log1p((T - t_x) / b)
    alive = math.exp(-shape * rise_a - s * rise_b)
    if moments.size:
        part_a, part_b = T / (alpha + T), T / (beta + T)
        _add_moments(moments, alive, shape, s, 0.0, log_a + rise_a, part_a, log_b + rise_b, part_b)

    # The integrand is scale · exp(−linear · u − curved · v), v = log(1 + ratio · (eᵘ − 1)).
    alpha_nearer = alpha <= beta
    if alpha_nearer:
        near, ratio, end, linear, curved = a, a / b, rise_a, shape - 1, s + 1
    else:
        near, ratio, end, linear, curved = b, b / a, rise_b, s, shape
    scale, gone, start, bend = s * near / b, 0.0, 0.0, ratio
    while start < end:
        slope = abs(linear) + curved * bend + _CURVATURE
        width = min(end - start, _MOST_DIFFICULTY / slope)
        count = min(int(2.9 + 2.35 * math.sqrt(width * slope)), _MOST_NODES)
        # One function per loop lets the processor overlap the calls, which saves a quarter.
        for node in range(count):
            work[0, node] = start + width * _NODES[count, node]
            work[1, node] = math.exp(work[0, node]) - 1
        for node in range(count):
            work[2, node] = _log1p(ratio * work[1, node])
        for node in range(count):
            work[3, node] = math.exp(-linear * work[0, node] - curved * work[2, node])
        for node in range(count):
            weight = scale * width * _WEIGHTS[count, node] * work[3, node]
            gone += weight
            if moments.size:
                u, t, v = work[0, node], t_x + near * work[1, node], work[2, node]
                at_a, at_b = (log_a + u, log_b + v) if alpha_nearer else (log_a + v, log_b + u)
                part_a, part_b = t / (alpha + t), t / (beta + t)
                _add_moments(moments, weight, shape, s, 1.0, at_a, part_a, at_b, part_b)
        if width >= end - start:
            break
        start += width
        growth = math.exp(start) - 1
        bend = ratio * (1 + growth) / (1 + ratio * growth)
        height = scale * math.exp(-linear * start - curved * _log1p(ratio * growth))
        # Being log-concave, the rest of the integrand lies under its tangent.
        if not height > _NEGLIGIBLE * gone * (linear + curved * bend):
            break
    total = alive + gone
    return math.log(total) - x * math.log(a) - r * log_a - s * log_b, alive, total


@compiled
def each_student(rows: Array) -> Array:
    """The log-likelihood and P(alive) for each column (r, α, s, β, x, t_x, T) of `rows`."""
    result, no_moments = np.empty((2, rows.shape[1])), np.empty(0)
    work = np.empty((4, _MOST_NODES))
    last_r = last_x = rising = math.nan
    for i in range(rows.shape[1]):
        r, x = rows[0, i], rows[4, i]
        if r != last_r or x != last_x:
            last_r, last_x, rising = r, x, _log_rising(r, x)
        value, alive, total = _student(
            r, rows[1, i], rows[2, i], rows[3, i], x, rows[5, i], rows[6, i], no_moments, work
        )
        result[0, i], result[1, i] = rising + value, alive / total
    return result


@compiled
def each_draw(parameters: Array, edges: Index, rows: Array) -> tuple[Array, Array]:
    """Every class under each of its own draws of the parameters, given by class and draw.

    Gives the summed log-likelihood by class and draw, and P(alive) by column of `rows` and draw.
    """
    values, p_alive = np.zeros(parameters.shape[:2]), np.empty((rows.shape[1], parameters.shape[1]))
    no_moments, work = np.empty(0), np.empty((4, _MOST_NODES))
    for k in range(len(parameters)):
        for draw in range(parameters.shape[1]):
            r, alpha, s, beta = parameters[k, draw]
            last_x = rising = 0.0
            for i in range(edges[k], edges[k + 1]):
                x, t_x, T = rows[0, i], rows[1, i], rows[2, i]
                if x != last_x:
                    last_x, rising = x, _log_rising(r, x)
                value, alive, total = _student(r, alpha, s, beta, x, t_x, T, no_moments, work)
                values[k, draw] += rows[3, i] * (rising + value)
                p_alive[i, draw] = alive / total
    return values, p_alive


@compiled
def each_class(
    parameters: Array, first: Index, stop: Index, rows: Array, derivatives: bool
) -> tuple[Array, Array, Array]:
    """Each row of `parameters` on its own slice of `rows`, whose columns are (x, t_x, T, weight).

    Gives the summed log-likelihood and, if asked, its gradient and Hessian in the logarithms of
    (r, α, s, β), by the identity of Louis (1982, eq. 3.2).
    """
    count = len(parameters)
    values, gradients, hessians = np.zeros(count), np.zeros((count, 4)), np.zeros((count, 4, 4))
    m, work = np.empty(_MOMENTS if derivatives else 0), np.empty((4, _MOST_NODES))
    for k in range(count):
        r, alpha, s, beta = parameters[k, 0], parameters[k, 1], parameters[k, 2], parameters[k, 3]
        digamma, trigamma = _polygamma(r)
        last_x, rising, slope, curve = 0.0, 0.0, digamma, trigamma
        for i in range(first[k], stop[k]):
            x, weight = rows[0, i], rows[3, i]
            if x != last_x:
                last_x, rising = x, _log_rising(r, x)
                if derivatives:
                    slope, curve = _polygamma(r + x)
            for j in range(m.size):
                m[j] = 0.0
            value, _, total = _student(r, alpha, s, beta, x, rows[1, i], rows[2, i], m, work)
            values[k] += weight * (rising + value)
            if not derivatives:
                continue
            share = 1 / total
            for j in range(_MOMENTS):
                m[j] *= share
            score = r * (slope - digamma + m[0])
            gradients[k, 0] += weight * score
            gradients[k, 1] += weight * (m[1] - x)
            gradients[k, 2] += weight * m[2]
            gradients[k, 3] += weight * m[3]
            hessians[k, 0, 0] += weight * (score + r * r * (curve - trigamma))
            hessians[k, 0, 1] += weight * r * m[1] / (r + x)
            j = 4
            for p in range(4):
                for q in range(p, 4):
                    factor = (r if p == 0 else 1.0) * (r if q == 0 else 1.0)
                    hessians[k, p, q] += weight * factor * (m[j] - m[p] * m[q])
                    hessians[k, q, p] = hessians[k, p, q]
                    j += 1
    return values, gradients, hessians
