out_spectra = np.zeros(0, complex)
for n in [1, 2, 9, 19, 21, 131, 1013]:
    signal = np.arange(n) % 4 - 1j * (np.arange(n) % 7)
    centred = np.fft.fftshift(np.fft.fft(signal)) / n
    out_spectra = np.concatenate([out_spectra, centred, np.fft.ifft(signal[::-1], n + 3)])
