// Each pixel becomes the median of the nine around it, which five passes of a bubble sort find.
__kernel void median3(int height, int width, __global const float* image, __global float* result) {
    const int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    const int2 last = (int2)(width - 1, height - 1);
    if (any(pixel > last)) {
        return;
    }
    float window[9];
    for (int i = 0; i < 9; ++i) {
        const int2 near = clamp(pixel + (int2)(i % 3 - 1, i / 3 - 1), (int2)(0), last);
        window[i] = image[near.y * width + near.x];
    }
    for (int end = 8; end >= 4; --end) {
        for (int i = 0; i < end; ++i) {
            const float larger = fmax(window[i], window[i + 1]);
            window[i] = fmin(window[i], window[i + 1]);
            window[i + 1] = larger;
        }
    }
    result[pixel.y * width + pixel.x] = window[4];
}
