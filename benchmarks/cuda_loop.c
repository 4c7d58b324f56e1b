// The least that launches can cost: a C loop over the driver's own function.
#include <stddef.h>

int cuLaunchKernel(void *function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned shared_bytes, void *stream, void **arguments, void **extra);
int cuStreamSynchronize(void *stream);

int launch_and_wait(void *saxpy, void *stream, int launches, size_t n, void *x, void *y) {
    void *arguments[] = {&n, &x, &y};
    int status = 0;
    while (launches-- && !status)
        status = cuLaunchKernel(saxpy, 1, 1, 1, n, 1, 1, 0, stream, arguments, NULL);
    return status ? status : cuStreamSynchronize(stream);
}
