/* What is remembered of an input once its samples have gone into the merge. */
#ifndef CONVERT_INPUTS_CONTENTS_H
#define CONVERT_INPUTS_CONTENTS_H

#include "formats/common/polls.h"
#include "model/model.h"

struct origin {
    uint64_t fingerprint;
    int64_t size; /* of a recording's chunk; 0 for a whole file */
    int64_t cut;  /* tells the cuts of a chunk apart; 0 for a chunk that is whole */
};

typedef VEC(struct origin) origin_vec;

struct contents {
    uint64_t fingerprint;  /* of all its bytes; 0 if its format is chunked */
    uint64_t length;       /* of those; 0 if files of its format are never added to */
    origin_vec chunks;     /* its own */
    origin_vec made_from;  /* empty unless we wrote it */
    VEC(uint64_t) lengths; /* of those origins that may have grown since */
    bool filtered, merged; /* how we made it */
    int64_t start, end;
    char kinds[200], untimed_kinds[200]; /* lists of those that have samples */
    VEC(struct poll_row) poll;           /* its samples, if it is a server's answer */
};

/* Fills `contents`, which starts out empty. Fails through the profile's job. */
void contents_note(struct contents *contents, prof_profile *profile, bool is_poll);
void contents_free(struct contents *contents);

#endif
