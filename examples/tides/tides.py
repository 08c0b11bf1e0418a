import numpy as np

hour, level = readings.T
known = ~np.isnan(level)
print(f"{np.count_nonzero(~known)} of {len(level)} readings are missing")
level = np.interp(hour, hour[known], level[known])

days = level.reshape(-1, 24)
daily = np.stack([days.min(axis=1), days.mean(axis=1), days.max(axis=1)], axis=1)

window = np.sin(np.pi * np.arange(len(level)) / len(level)) ** 2
height = 2 * abs(np.fft.rfft((level - level.mean()) * window)) / window.sum()
is_peak = (height[1:-1] > height[:-2]) & (height[1:-1] > height[2:])
strongest = 1 + np.argsort(-height[1:-1] * is_peak)[:3]
periods = 1 / np.fft.rfftfreq(len(level), hour[1] - hour[0])[strongest]

for period, metres in zip(periods, height[strongest], strict=True):
    print(f"every {period:5.2f} hours: {metres:.2f} m")
