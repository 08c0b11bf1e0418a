/* Shared by the libraries that the tests build under vendors' names. A fake never computes. */
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
/* Including windows.h would take most of the time to build a fake. */
void Sleep(unsigned long milliseconds);
void* LoadLibraryA(const char* file);
#define EXPORT __declspec(dllexport)
#define IMPORT __declspec(dllimport)
#define PAUSE() Sleep(1000)
#define LOAD(file) LoadLibraryA(file)
#else
#include <dlfcn.h>
#include <unistd.h>
#define EXPORT __attribute__((visibility("default")))
#define IMPORT
#define PAUSE() sleep(1)
#define LOAD(file) dlopen(file, RTLD_NOW)
#endif

#define CRASH (*(volatile int*)0 = 0)
#define HANG \
    for (;;) \
    PAUSE()

#ifndef ON_LOAD
#define ON_LOAD
#endif

/* One byte for each time that it is loaded, so that a test can show that it never ran. */
__attribute__((constructor)) static void leave_marker(void) {
    FILE* marker = fopen(MARKER, "a");
    if (marker != NULL) {
        fputc('x', marker);
        fclose(marker);
    }
    ON_LOAD;
}
