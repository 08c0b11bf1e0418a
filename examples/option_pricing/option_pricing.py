import math

import numpy as np

rng = np.random.default_rng(2024)
dt = years / dates
drift, spread = (rate - volatility**2 / 2) * dt, volatility * math.sqrt(dt)

price = np.full(paths, float(spot))
total, highest = np.zeros(paths), price.copy()
for _ in range(dates):
    price *= np.exp(drift + spread * rng.standard_normal(paths))
    total += price
    highest = np.maximum(highest, price)

european = np.maximum(price - strike, 0)
asian = np.maximum(total / dates - strike, 0)
knock_out = np.where(highest < barrier, european, 0)
payoffs = math.exp(-rate * years) * np.stack([european, asian, knock_out])
prices = payoffs.mean(axis=1)
errors = payoffs.std(axis=1, ddof=1) / math.sqrt(paths)

for name, value, error in zip(["European", "Asian", "Knock-out"], prices, errors, strict=True):
    print(f"{name:<14}{value:8.4f} ± {error:.4f}")


def normal_share(x):
    return math.erfc(-x / math.sqrt(2)) / 2


width = volatility * math.sqrt(years)
d = (math.log(spot / strike) + rate * years) / width + width / 2
exact = spot * normal_share(d) - strike * math.exp(-rate * years) * normal_share(d - width)
print(f"{'Black-Scholes':<14}{exact:8.4f}")
