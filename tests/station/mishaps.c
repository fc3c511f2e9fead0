/* Loaded into the box's process, so that its disk can fail and its date can jump.
 * A test sets these through the file that MISHAPS names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static struct {
    int64_t disk_errno, date_jump_s;
} none, *mishaps = &none;

__attribute__((constructor)) static void attach(void) {
    mishaps = mmap(NULL, sizeof none, PROT_READ, MAP_SHARED, open(getenv("MISHAPS"), O_RDONLY), 0);
    unsetenv("LD_PRELOAD"); /* its children have no use for the disk */
}

static int disk_fails(int file) {
    struct stat status;
    if (!mishaps->disk_errno || fstat(file, &status) || !S_ISREG(status.st_mode)) return 0;
    errno = mishaps->disk_errno;
    return 1;
}

ssize_t write(int file, const void *bytes, size_t count) {
    return disk_fails(file) ? -1 : REAL(write)(file, bytes, count);
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t at) {
    return disk_fails(file) ? -1 : REAL(pwrite64)(file, bytes, count, at);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    if (mishaps->disk_errno == EROFS && (flags & O_ACCMODE) != O_RDONLY &&
        !strstr(path, "/world")) { /* which is the simulated rig, and not on the disk */
        errno = EROFS;
        return -1;
    }
    return REAL(open64)(path, flags, mode);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int outcome = REAL(clock_gettime)(clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += mishaps->date_jump_s;
    return outcome;
}
