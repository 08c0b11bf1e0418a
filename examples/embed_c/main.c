/* Smooths an array in place, on the best device there is. */
#include <gantry/gantry.h>
#include <stdio.h>
#include <stdlib.h>

static const char job_text[] =
    "{\"params\": {\"steps\": 1},"
    " \"program\": [\"for t in range(steps):\","
    "               \"    u[1:-1] = (u[:-2] + 2 * u[1:-1] + u[2:]) / 4\","
    "               \"peak = u.max()\"],"
    " \"outputs\": {\"peak\": []}}";

static char message[4096];

static void check(gantry_result result) {
    if (result != GANTRY_DONE) {
        fprintf(stderr, "%s\n", message);
        exit(result);
    }
}

int main(void) {
    gantry_error error = {message, sizeof message};
    gantry_context* context = NULL;
    gantry_job* job = NULL;
    check(gantry_open(NULL, &context, &error));
    check(gantry_prepare_text(context, job_text, NULL, &job, &error));

    float u[7] = {0, 0, 0, 16, 0, 0, 0};
    int64_t shape[] = {7};
    const DLTensor tensor = {u, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape, NULL, 0};
    check(gantry_bind(job, "u", &tensor, GANTRY_INOUT, &error));
    check(gantry_set_param(job, "steps", "2", &error));
    check(gantry_run(job, &error));

    DLTensor peak;
    check(gantry_get_output(job, "peak", GANTRY_ON_HOST, &peak, &error));
    for (int i = 0; i < 7; ++i) {
        printf("%g ", u[i]);
    }
    printf("peak %g\n", *(const float*)peak.data);

    gantry_release(job);
    gantry_close(context);
    return 0;
}
