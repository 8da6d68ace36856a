/*
 * Debian's expat and libarchive call arc4random_buf, which came with glibc 2.36. A release has its own, so
 * that its wheel also loads with 2.34, as in Ubuntu 22.04 and RHEL 9.
 */
#include <stdlib.h>
#include <unistd.h>

enum { MOST_ENTROPY = 256 };

__attribute__((visibility("hidden"))) void arc4random_buf(void *buffer, size_t size);

void arc4random_buf(void *buffer, size_t size)
{
    /* It has no way to fail, so glibc's aborts too. */
    for (size_t at = 0; at < size; at += MOST_ENTROPY)
        if (getentropy((char *)buffer + at, size - at < MOST_ENTROPY ? size - at : MOST_ENTROPY) != 0)
            abort();
}
