#ifndef IO_DESCRIPTOR_H
#define IO_DESCRIPTOR_H

#include <errno.h>
#include <poll.h>
#include <stdbool.h>

/*
 * After a read or a write has failed, returns whether to try it again. Another program can have made a pipe
 * non-blocking, so this waits for `event`: briefly, so that the caller can still be cancelled.
 */
static inline bool descriptor_wait(int descriptor, short event)
{
    enum { WAIT_MILLISECONDS = 100 };
    if (errno == EAGAIN && poll(&(struct pollfd){descriptor, event, 0}, 1, WAIT_MILLISECONDS) >= 0)
        return true;
    return errno == EINTR;
}

#endif
