/* usage: measure PROGRAM ARGUMENT...
 *
 * Prints the milliseconds and the peak MiB of a program, whose own output is dropped. Linux starts a child's peak at
 * its parent's size, so a parent as large as Python cannot measure it. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
    if (argc < 2)
        return 2;
    const char *expected = getenv("MEASURED_STATUS"); /* of a program that is meant to fail */
    double start = milliseconds();
    pid_t child = fork();
    if (child == 0) {
        if (freopen("/dev/null", "w", stdout) && (!expected || freopen("/dev/null", "w", stderr)))
            execv(argv[1], argv + 1);
        perror(argv[1]);
        _exit(1);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || !WIFEXITED(status) ||
        WEXITSTATUS(status) != (expected ? strtol(expected, NULL, 10) : 0))
        return 1;
    return printf("%f %f\n", milliseconds() - start, (double)usage.ru_maxrss / 1024) < 0;
}
