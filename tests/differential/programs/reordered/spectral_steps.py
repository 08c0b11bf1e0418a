points = 51
wavenumbers = np.fft.rfftfreq(points, 1 / points)


def slope(modes, viscosity=0.04):
    flux = np.fft.rfft(np.fft.irfft(modes, points) ** 2)
    kept = wavenumbers < points / 3
    return -0.5j * wavenumbers * kept * flux - viscosity * wavenumbers**2 * modes


state = np.fft.rfft(np.cos(np.arange(points) * 2 * np.pi / points))
for _ in range(22):
    state += 0.01 * slope(state + 0.005 * slope(state))
out_wave = np.fft.irfft(state, points)
