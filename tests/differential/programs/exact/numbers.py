# A NumPy scalar widens a float32 array, except in place.
single = np.arange(1, 60, dtype=np.float32) / 9
scaled = single.copy()
scaled *= np.sqrt(3.0)
scaled -= np.arange(59) / 7
out_promoted = scaled + single * np.sqrt(3.0)

top = np.array([9, -9, 0, 2**31 - 1, -(2**31)], dtype=np.int32)[:, None]
bottom = np.array([4, -4, -1, 0, 7], dtype=np.int32)
out_integers = np.hstack([top // bottom, top % bottom, top // 8, top % -8])

left, right = np.array([2.0, -2, 7.5, -0.0, 9, -1e-18]), np.array([0.2, 0.2, -2, 5, -3, 1])
ties = np.array([-1.5, -0.5, 0.5, 3.5, 4.5, 0.5 - 2.0**-54])
out_floats = np.stack([left // right, left % right, ties.round(), np.ceil(ties), ties.astype(int)])

# The first NaN wins, wherever the work is split.
holes = (np.arange(3 * 4099) % 89).astype(np.float32).reshape(3, 4099)
holes[0, -1] = holes[2, 1500] = holes[2, 3800] = np.nan
out_extremes = np.stack([holes.max(1), holes.min(1), holes.argmax(1), holes.argmin(1)])
out_first = holes.T.argmax()
out_kept = np.stack([np.maximum(holes, 50), np.minimum(50, holes)])

empty = np.ones((4, 0))
empty *= 2
out_empty = np.concatenate([empty.sum(1), empty.prod(1), empty.all(1), empty.any(1), empty.mean(1)])
out_nothing = np.concatenate([empty.min(0), empty.cumsum(), np.sort(empty, None)])
out_product = empty @ empty.T

# A sum starts from 0, so it is never -0.0.
zeros = np.arange(40.0).reshape(40, 1) * np.arange(3) * -0.0
out_signs = 1 / np.concatenate([zeros.sum(0), zeros.sum(1), zeros[:1].sum(0), zeros @ np.ones(3)])
