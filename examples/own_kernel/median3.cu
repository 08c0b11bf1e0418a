// Each pixel becomes the median of the nine around it: the one that has four before it.
__global__ void median3(int height, int width, const float* image, float* result) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    float window[9];
    for (int i = 0; i < 9; ++i) {
        const int row = min(max(y + i / 3 - 1, 0), height - 1);
        window[i] = image[row * width + min(max(x + i % 3 - 1, 0), width - 1)];
    }
    for (int i = 0; i < 9; ++i) {
        int before = 0;
        for (int j = 0; j < 9; ++j) {
            before += j < i ? window[j] <= window[i] : window[j] < window[i];
        }
        if (before == 4) {
            result[y * width + x] = window[i];
        }
    }
}
