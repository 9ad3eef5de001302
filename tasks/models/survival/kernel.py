"""EWW's censored log-likelihood (eq. 17) with its exact gradient and Hessian, compiled.

With g(x) = log(1 - exp(-e^x)), the distribution is g applied three times:

    s = γ log(νt)      u = log δ + η (e^s + g(s))      v = log λ + log(-g(u))
    log S = g(v)       log f = λ g(u) + log g'(u) + s - g(s) + log(ληγ / t)

and g'' = g' (1 - e^x - g'), so the derivatives cost no further exponential. They are taken with
respect to the logarithms of (λ, η, γ, δ, ν), of which `free` lists those that a point holds.
With `weibull` set, u = s, which is the exponentiated Weibull with shape γ and rate ν.
"""

import math

import numpy as np

from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.compiled import compiled
from stillhere.tasks.models.survival.newton import Derivatives

# exp(-37) is below the precision of a double.
NEGLIGIBLE = 37.0


@compiled
def _g(x: float) -> tuple[float, float, float]:
    """e^x, g(x) and g'(x)."""
    z = math.exp(x)
    # Series at both ends, because expm1 and log1p cost twice as much as exp and log.
    if z < 1e-3:
        return z, x - z / 2 + z * z / 24, 1 - z / 2 + z * z / 12
    tail = math.exp(-z)
    if tail < 1e-4:
        return z, -tail * (1 + tail / 2 + tail * tail / 3), z * tail / (1 - tail)
    return z, math.log(1 - tail), z * tail / (1 - tail)


@compiled
def _five(point: Array, free: np.ndarray) -> tuple[float, float, float, float, float]:
    logs = np.zeros(5)
    for i in range(free.size):
        logs[free[i]] = point[i]
    return logs[0], logs[1], logs[2], logs[3], logs[4]


@compiled
def values(
    points: Array,
    free: np.ndarray,
    weibull: bool,
    log_times: Array,
    events: Array,
    survivals: Array,
) -> Array:
    """The log-likelihood at each row of `points`."""
    totals = np.zeros(len(points))
    for row in range(len(points)):
        log_lam, log_eta, log_gamma, log_delta, log_nu = _five(points[row], free)
        lam, eta, gamma = math.exp(log_lam), math.exp(log_eta), math.exp(log_gamma)
        for i in range(log_times.size):
            s = gamma * (log_nu + log_times[i])
            w, g_s, _ = (0.0, s, 1.0) if weibull else _g(s)
            u = log_delta + eta * (w + g_s)
            z, g_u, _ = _g(u)
            if events[i]:
                log_factors = log_lam + log_eta + log_gamma - log_times[i]
                totals[row] += events[i] * (lam * g_u + (u - g_u) - z + (s - g_s) + log_factors)
            if survivals[i]:
                v = log_lam + (-z if z > NEGLIGIBLE else math.log(-g_u))
                totals[row] += survivals[i] * _g(v)[1]
    return totals


@compiled
def derivatives(
    point: Array, free: np.ndarray, weibull: bool, log_times: Array, events: Array, survivals: Array
) -> Derivatives:
    """The log-likelihood at `point`, its gradient and its Hessian."""
    log_lam, log_eta, log_gamma, log_delta, log_nu = _five(point, free)
    lam, eta, gamma = math.exp(log_lam), math.exp(log_eta), math.exp(log_gamma)
    total, gradient, upper = 0.0, np.zeros(5), np.zeros((5, 5))
    for i in range(log_times.size):
        s = gamma * (log_nu + log_times[i])
        w, g_s, slope_s = (0.0, s, 1.0) if weibull else _g(s)
        u = log_delta + eta * (w + g_s)
        z, g_u, slope_u = _g(u)
        bend_u, p = 1 - z - slope_u, w + slope_s
        # Derivatives of this time's terms in a = log λ, in u, and in s apart from through u.
        n, log_cdf = events[i], lam * g_u
        total += n * (
            log_cdf + (u - g_u) - z + (s - g_s) + log_lam + log_eta + log_gamma - log_times[i]
        )
        l_a, l_aa, l_au = n * (log_cdf + 1), n * log_cdf, n * lam * slope_u
        l_u, l_uu = l_au + n * bend_u, n * ((lam - 1) * slope_u * bend_u - z)
        l_s, l_ss = n * (1 - slope_s), n * slope_s * (p - 1)
        if survivals[i]:
            far = z > NEGLIGIBLE
            v_u = -z if far else slope_u / g_u
            v_uu = -z if far else v_u * (bend_u - v_u)
            y, g_v, slope_v = _g(log_lam + (-z if far else math.log(-g_u)))
            l_v = survivals[i] * slope_v
            l_vv = l_v * (1 - y - slope_v)
            total += survivals[i] * g_v
            l_a, l_aa, l_au = l_a + l_v, l_aa + l_vv, l_au + l_vv * v_u
            l_u, l_uu = l_u + l_v * v_u, l_uu + l_vv * v_u * v_u + l_v * v_uu
        # The chain rule, from (a, u, s) to the five parameters.
        u_eta, u_s = eta * (w + g_s), eta * p
        du = (0.0, u_eta, u_s * s, 1.0, u_s * gamma)
        first, second = l_s + l_u * u_s, l_ss + l_u * u_s * (1 - slope_s)
        gradient[0] += l_a
        gradient[1] += n + l_u * u_eta
        gradient[2] += n + first * s
        gradient[3] += l_u
        gradient[4] += first * gamma
        upper[0, 0] += l_aa
        for j in range(1, 5):
            upper[0, j] += l_au * du[j]
            for k in range(j, 5):
                upper[j, k] += l_uu * du[j] * du[k]
        upper[1, 1] += l_u * u_eta
        upper[1, 2] += l_u * du[2]
        upper[1, 4] += l_u * du[4]
        upper[2, 2] += (second * s + first) * s
        upper[2, 4] += (second * s + first) * gamma
        upper[4, 4] += second * gamma * gamma
    free_gradient, hessian = np.zeros(free.size), np.zeros((free.size, free.size))
    for j in range(free.size):
        free_gradient[j] = gradient[free[j]]
        for k in range(j, free.size):
            hessian[j, k] = hessian[k, j] = upper[free[j], free[k]]
    return total, free_gradient, hessian


@compiled
def straighten(
    points: Array, free: np.ndarray, weibull: bool, early: float, late: float, back: bool
) -> Array:
    """Swap log γ and log ν for the spread and centre of the log-times at two quantiles, or `back`.

    The data fix those two well, so the ridge runs straight along the other coordinates. Each swap
    has the form x → c - x, where c does not depend on x, so it keeps volumes.
    """
    swapped = points.copy()
    for row in range(len(points)):
        log_lam, log_eta, log_gamma, log_delta, log_nu = _five(points[row], free)
        first = _s_at(early, log_lam, log_eta, log_delta, weibull)
        last = _s_at(late, log_lam, log_eta, log_delta, weibull)
        for i in range(free.size):
            if free[i] == 2:
                swapped[row, i] = math.log(last - first) - points[row, i]
                log_gamma = swapped[row, i] if back else log_gamma
        swapped[row, -1] = (first + last) / 2 / math.exp(log_gamma) - log_nu
    return swapped


@compiled
def _s_at(q: float, log_lam: float, log_eta: float, log_delta: float, weibull: bool) -> float:
    """The s at which F is q."""
    z, g_v, _ = _g(math.log(-math.log(q)) - log_lam)
    odds = ((-z if z > NEGLIGIBLE else math.log(-g_v)) - log_delta) / math.exp(log_eta)
    if weibull or odds < -NEGLIGIBLE:
        return odds
    return math.log(odds if odds > NEGLIGIBLE else math.log1p(math.exp(odds)))
