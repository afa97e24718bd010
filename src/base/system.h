/* What POSIX leaves to each system. */
#ifndef CREAK_BASE_SYSTEM_H
#define CREAK_BASE_SYSTEM_H

#include <creak/base.h>

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

/* Memory that starts on a huge page and asks to be made of them. NULL without memory, or if the system has none. */
uint8_t *system_map_huge(size_t size);
/* Both take such memory. The second keeps its addresses, and gives back the pages that lie wholly within it. */
void system_unmap(uint8_t *start, size_t size);
void system_discard(uint8_t *start, size_t size);

#endif
