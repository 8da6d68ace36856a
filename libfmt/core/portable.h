/* The calls of glibc and musl that the library uses and macOS lacks, under their usual names. */
#ifndef CORE_PORTABLE_H
#define CORE_PORTABLE_H

#include <stdlib.h>
#include <string.h>

#ifndef __APPLE__
#include <endian.h>

#define UTF8_LOCALE "C.UTF-8"
#else
#include <libkern/OSByteOrder.h>
#include <xlocale.h>

#define UTF8_LOCALE "UTF-8"

#define le16toh OSSwapLittleToHostInt16
#define le32toh OSSwapLittleToHostInt32
#define le64toh OSSwapLittleToHostInt64
#define be16toh OSSwapBigToHostInt16
#define be32toh OSSwapBigToHostInt32
#define be64toh OSSwapBigToHostInt64
#define htole16 OSSwapHostToLittleInt16
#define htole32 OSSwapHostToLittleInt32
#define htole64 OSSwapHostToLittleInt64
#define htobe16 OSSwapHostToBigInt16
#define htobe32 OSSwapHostToBigInt32
#define htobe64 OSSwapHostToBigInt64

static inline void *portable_mempcpy(void *to, const void *from, size_t length)
{
    return (char *)memcpy(to, from, length) + length;
}

static inline void *portable_memrchr(const void *bytes, int byte, size_t length)
{
    while (length--)
        if (((const unsigned char *)bytes)[length] == (unsigned char)byte)
            return (char *)bytes + length;
    return NULL;
}

/* macOS has a qsort_r, whose arguments come in another order. */
struct portable_order {
    int (*compare)(const void *, const void *, void *);
    void *user;
};

static inline int portable_compare(void *argument, const void *a, const void *b)
{
    const struct portable_order *order = argument;
    return order->compare(a, b, order->user);
}

static inline void portable_qsort_r(void *items, size_t count, size_t size,
                                    int (*compare)(const void *, const void *, void *), void *user)
{
    qsort_r(items, count, size, &(struct portable_order){compare, user}, portable_compare);
}

#define mempcpy portable_mempcpy
#define memrchr portable_memrchr
#define qsort_r portable_qsort_r
#endif

#endif
