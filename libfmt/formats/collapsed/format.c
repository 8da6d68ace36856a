#include "formats/collapsed/collapsed.h"

const char collapsed_type_letters[PROF_FRAME_WAKER + 1] = {
    [PROF_FRAME_INTERPRETED] = '0', [PROF_FRAME_JIT] = 'j', [PROF_FRAME_INLINED] = 'i',
    [PROF_FRAME_KERNEL] = 'k',      [PROF_FRAME_C1] = '1',  [PROF_FRAME_WAKER] = 'w',
};

const prof_format format_collapsed = {
    .name = "collapsed",
    .description = "collapsed (folded) stacks",
    .suffixes = "collapsed,folded,txt",
    .holds = PROF_HOLDS_NEGATIVES,
    .flags = PROF_FORMAT_LOOSE | PROF_FORMAT_APPENDED,
    .probe = collapsed_probe,
    .read = collapsed_read,
    .write = collapsed_write,
};

const prof_format format_collapsed_diff = {
    .name = "collapsed-diff",
    .description = "collapsed stacks with two counts, before and after",
    .read = collapsed_read_diff,
};
