"""Prices of European calls and puts."""

import numpy as np
from scipy.special import erf


def normal_cdf(z):
    return 0.5 * (1 + erf(z / 2**0.5))


deviation = volatility * np.sqrt(term)
upper = (np.log(price / strike) + (interest + volatility**2 / 2) * term) / deviation
present_strike = strike * np.exp(-interest * term)
calls = price * normal_cdf(upper) - present_strike * normal_cdf(upper - deviation)
puts = calls + present_strike - price
