"""Arithmetic at 50 digits, and the normal distribution in it."""

import mpmath

mp = mpmath.mp.clone()  # private context: importing leaves mpmath's own precision alone
mp.dps = 50
num = mp.mpf
ONE = num(1)


def bisect(f, low, high):
    """Root of f on [low, high], given f > 0 to its left and f < 0 to its right."""
    low, high = num(low), num(high)
    for _ in range(190):
        middle = (low + high) / 2
        low, high = (middle, high) if f(middle) > 0 else (low, middle)
    return (low + high) / 2


def checked_p(p):
    p = num(p)
    if not 0 < p <= 1:
        raise ValueError("a p-value lies in (0, 1]")
    return p


def checked_probability(x):
    x = num(x)
    if not 0 < x < 1:
        raise ValueError("this probability lies strictly between 0 and 1")
    return x


def odds(probability):
    probability = checked_probability(probability)
    return probability / (1 - probability)


def upper_tail(z):
    """P(Z > z) for a standard normal Z."""
    return mp.erfc(num(z) / mp.sqrt(2)) / 2


def upper_quantile(tail):
    """The z with P(Z > z) = tail, for tails far below the range of a double too."""
    tail = checked_probability(tail)
    if tail == num("0.5"):
        return num(0)
    if tail > 0.5:
        return -upper_quantile(1 - tail)
    return bisect(lambda z: upper_tail(z) - tail, 0, mp.sqrt(-2 * mp.log(tail)))
