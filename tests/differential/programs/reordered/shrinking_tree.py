# An American put on a binomial tree, whose arrays get shorter in each step.
levels, rise, discount, strike = 47, 1.025, 0.998, 52
odds = (1 / discount - 1 / rise) / (rise - 1 / rise)
prices = 50 * rise ** np.arange(-levels, levels + 1, 2)
worth = np.maximum(strike - prices, 0)
for width in range(levels, 0, -1):
    prices = rise * prices[:-1]
    held = discount * (odds * worth[1 : width + 1] + (1 - odds) * worth[:width])
    worth[:width] = np.maximum(held, strike - prices)
out_price = worth[0]
