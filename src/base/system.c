#include "base/system.h"

#include <sys/mman.h>
#include <unistd.h>

#ifdef MADV_HUGEPAGE
static size_t to_boundary(const uint8_t *at, size_t alignment) {
    return (0 - (uintptr_t)at) % alignment;
}

uint8_t *system_map_huge(size_t size) {
    uint8_t *wide = mmap(NULL, size + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED)
        return NULL;
    size_t before = to_boundary(wide, HUGE_PAGE_SIZE);
    uint8_t *start = wide + before;
    size_t past = to_boundary(start + size, (size_t)sysconf(_SC_PAGESIZE));
    if (before)
        munmap(wide, before);
    munmap(start + size + past, HUGE_PAGE_SIZE - before);
    madvise(start, size, MADV_HUGEPAGE);
    return start;
}

void system_discard(uint8_t *start, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = to_boundary(start, page);
    if (size >= before + page)
        madvise(start + before, (size - before) / page * page, MADV_DONTNEED);
}
#else
uint8_t *system_map_huge(size_t size) {
    (void)size;
    return NULL;
}

void system_discard(uint8_t *start, size_t size) {
    (void)start, (void)size;
}
#endif

void system_unmap(uint8_t *start, size_t size) {
    munmap(start, size);
}
