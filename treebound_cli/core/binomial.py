"""The lower tail of a binomial distribution, certified for any n and far below any double.

With p = 1 - exp(-s), odds = (1 - p)/p and m = n - k - 1,

    P(Bin(n, p) <= k) = n binom(n - 1, k) p^k (1 - p)^(m + 1) I,
    I = the integral over [0, 1] of (1 + odds w)^k (1 - w)^m dw.

FLINT's own incomplete beta function returns no digits once n nears 10^18.
"""

from flint import acb, arb, ctx

_SHORT_SUM = 2_000


def _by_sum(k: int, m: int, odds: arb) -> arb:
    total = arb(1)
    for i in range(1, k + 1):
        total = 1 + total * odds * i / (m + k + 2 - i)
    return total / (m + 1)


def _by_quadrature(k: int, m: int, odds: arb) -> arb:
    slope, curvature = k * odds - m, k * odds * odds + m

    def integrand(w: acb, only_a_bound: bool) -> acb:
        if only_a_bound:
            # On a wide ball the product overestimates hugely; |1 + z| <= exp(Re z + |z|^2/2).
            size = (slope * w.real + curvature * w.abs_upper() ** 2 / 2).upper().exp()
            return acb(arb(0, size), arb(0, size))
        if m <= 4 * ctx.prec:  # the range can then reach w = 1, where the logarithm fails
            return (1 + odds * w) ** k * (1 - w) ** m
        return (k * (1 + odds * w).log() + m * (1 - w).log()).exp()

    width = (1 / (abs(slope) + curvature.sqrt() + 1)).mid()
    tolerance = arb(2) ** ((k + m).bit_length() + 8 - ctx.prec)
    end = width
    while end < 1 and not integrand(acb(end), False).real < tolerance:
        end = (end * 1.5).mid()
    end = end.min(arb(1))
    # The integrand is log-concave and starts at 1, so what lies beyond `end` is negligible.
    beyond = arb(0, tolerance * end)
    area = acb.integral(integrand, 0, end, rel_tol=tolerance, abs_tol=tolerance * width)
    return area.real + beyond


def log_lower_tail(n: int, k: int, s: arb) -> tuple[arb, arb]:
    """log P(Bin(n, 1 - exp(-s)) <= k) and its derivative in s, for k < n."""
    p, m = -(-s).expm1(), n - k - 1
    integral = (_by_sum if k <= _SHORT_SUM else _by_quadrature)(k, m, (-s).exp() / p)
    log_front = arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(m + 1).lgamma()
    return log_front + k * p.log() - (m + 1) * s + integral.log(), -1 / integral
