#include "formats/pfz/archive/paths.h"

/* schemas/pfz.md defines these. Calls past MOST_RANKS are named anew, which bounds each search. */
enum { CALL_GUESSED, CALL_TO_NEW_FRAME, CALL_NAMED, CALL_FIRST_RANK, MOST_RANKS = 250 };
enum { BRANCH_KEY = offsetof(struct branch, path) };

static bool begin(struct job *job, struct paths *paths)
{
    return vec_extend(job, &paths->paths, 1) && vec_extend(job, &paths->calls, 1) &&
           vec_extend(job, &paths->first_calls, 1);
}

/* Where a new path stands: its last frame, and the call that led there, if that was one of its own. */
struct place {
    uint32_t frame, call;
};

static struct place place_in(const struct paths *paths, const struct path *base, uint32_t kept)
{
    return (struct place){kept ? paths->frames.items[base->first + kept - base->kept - 1] : 0, 0};
}

/* Finds the caller's call that has this rank or this callee, and moves it to the front. 0 if there is none.
 */
static uint32_t take_call(struct paths *paths, uint32_t caller, uint32_t callee, uint64_t *rank)
{
    struct path_call *calls = paths->calls.items;
    uint32_t *first = &paths->first_calls.items[caller], *link = first;
    for (uint64_t at = 0; *link && at < MOST_RANKS; at++, link = &calls[*link].sibling) {
        uint32_t call = *link;
        if (at != *rank && calls[call].callee != callee)
            continue;
        *link = calls[call].sibling;
        calls[call].sibling = *first;
        *rank = at;
        return *first = call;
    }
    return 0;
}

static uint32_t add_call(struct job *job, struct paths *paths, uint32_t caller, uint32_t callee)
{
    paths->highest_frame = MAX(paths->highest_frame, callee);
    if (!vec_extend(job, &paths->first_calls, (size_t)callee + 1) ||
        !vec_push(job, &paths->calls, (struct path_call){callee, paths->first_calls.items[caller]}))
        return 0;
    return paths->first_calls.items[caller] = (uint32_t)paths->calls.count - 1;
}

static void advance(struct paths *paths, struct place *place, uint32_t call)
{
    if (place->call)
        paths->calls.items[place->call].next = call;
    *place = (struct place){paths->calls.items[call].callee, call};
    paths->frames.items[paths->frames.count++] = place->frame;
}

static void write_calls(struct job *job, struct paths *paths, struct place place, const uint32_t *frames,
                        size_t count, number_vec *columns)
{
    number_vec *codes = &columns[PATH_CALLS];
    for (size_t i = 0; i < count; i++) {
        uint32_t call = paths->calls.items[place.call].next;
        uint64_t rank = UINT64_MAX, code = CALL_GUESSED;
        if (paths->calls.items[call].callee != frames[i]) {
            call = take_call(paths, place.frame, frames[i], &rank);
            code = call                                    ? CALL_FIRST_RANK + rank
                   : frames[i] == paths->highest_frame + 1 ? CALL_TO_NEW_FRAME
                                                           : CALL_NAMED;
        }
        if (code == CALL_NAMED)
            vec_push(job, &columns[PATH_CALLEES], frames[i]);
        if (!call && !(call = add_call(job, paths, place.frame, frames[i])))
            return;
        codes->items[codes->count++] = code;
        advance(paths, &place, call);
    }
}

uint32_t paths_intern(struct job *job, struct paths *paths, const uint32_t *frames, size_t depth,
                      number_vec columns[PATH_COLUMNS])
{
    if (!begin(job, paths))
        return 0;
    struct branch branch = {0};
    for (;;) {
        const struct path *base = &paths->paths.items[branch.base];
        size_t end = base->kept + base->added;
        while (branch.kept < MIN(end, depth) &&
               paths->frames.items[base->first + branch.kept - base->kept] == frames[branch.kept])
            branch.kept++;
        if (branch.kept == depth && end == depth)
            return branch.base;
        branch.frame = branch.kept < depth ? frames[branch.kept] : 0;
        uint32_t found = table_find(job, &paths->branches, &branch, BRANCH_KEY);
        if (found == NO_ID)
            break;
        branch.base = paths->branches.items[found].path;
    }
    branch.path = (uint32_t)paths->paths.count;
    struct path base = paths->paths.items[branch.base];
    struct path path = {branch.base, branch.kept, (uint32_t)paths->frames.count,
                        (uint32_t)depth - branch.kept};
    if (table_intern(job, &paths->branches, &branch, BRANCH_KEY) == NO_ID ||
        !vec_push(job, &paths->paths, path) || !vec_reserve(job, &paths->frames, path.added) ||
        !vec_reserve(job, &columns[PATH_CALLS], path.added))
        return 0;
    vec_push(job, &columns[PATH_BASE], path.base ? branch.path - path.base : 0);
    vec_push(job, &columns[PATH_KEPT], path.kept - base.kept);
    vec_push(job, &columns[PATH_ADDED], path.added);
    write_calls(job, paths, place_in(paths, &base, path.kept), frames + path.kept, path.added, columns);
    return job_ok(job) ? branch.path : 0;
}

struct path_reader {
    const uint64_t *codes, *callees;
    size_t codes_left, callees_left, frame_count;
};

static uint32_t read_call(struct job *job, struct paths *paths, struct path_reader *reader,
                          struct place place)
{
    uint64_t code = *reader->codes++, rank = code - CALL_FIRST_RANK, callee = paths->highest_frame + 1;
    if (code == CALL_GUESSED)
        return paths->calls.items[place.call].next;
    if (code >= CALL_FIRST_RANK)
        return take_call(paths, place.frame, 0, &rank);
    if (code == CALL_NAMED)
        callee = reader->callees_left ? (reader->callees_left--, *reader->callees++) : 0;
    return callee && callee <= reader->frame_count ? add_call(job, paths, place.frame, (uint32_t)callee) : 0;
}

bool paths_read(struct job *job, struct paths *paths, const number_vec columns[PATH_COLUMNS],
                size_t frame_count)
{
    struct path_reader reader = {columns[PATH_CALLS].items, columns[PATH_CALLEES].items,
                                 columns[PATH_CALLS].count, columns[PATH_CALLEES].count, frame_count};
    size_t count = columns[PATH_BASE].count;
    if (!begin(job, paths) || columns[PATH_KEPT].count != count || columns[PATH_ADDED].count != count ||
        !vec_reserve(job, &paths->frames, reader.codes_left))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t back = columns[PATH_BASE].items[i], kept = columns[PATH_KEPT].items[i];
        uint64_t added = columns[PATH_ADDED].items[i];
        if (back >= paths->paths.count || added > reader.codes_left)
            return false;
        uint32_t number = back ? (uint32_t)(paths->paths.count - back) : 0;
        struct path base = paths->paths.items[number];
        /* Each base gives a frame of its own, so getting a path's frames takes no more steps than it has. */
        if (kept > base.added || (number && !kept) ||
            !job_within(job, PROF_LIMIT_DEPTH, base.kept + kept + added))
            return false;
        struct path path = {number, base.kept + (uint32_t)kept, (uint32_t)paths->frames.count,
                            (uint32_t)added};
        struct place place = place_in(paths, &base, path.kept);
        for (reader.codes_left -= added; added; added--) {
            uint32_t call = read_call(job, paths, &reader, place);
            if (!call)
                return false;
            advance(paths, &place, call);
        }
        if (!vec_push(job, &paths->paths, path))
            return false;
    }
    return true;
}

bool paths_get(struct job *job, const struct paths *paths, uint32_t number, id_vec *frames)
{
    const struct path *path = &paths->paths.items[number];
    size_t end = path->kept + path->added;
    frames->count = 0;
    if (!vec_reserve(job, frames, end))
        return false;
    for (frames->count = end; end; end = path->kept, path = &paths->paths.items[path->base])
        memcpy(frames->items + path->kept, paths->frames.items + path->first,
               (end - path->kept) * sizeof *frames->items);
    return true;
}

size_t paths_memory(const struct paths *paths)
{
    return paths->paths.count * sizeof(struct path) + paths->frames.count * sizeof(uint32_t) +
           paths->calls.count * sizeof(struct path_call);
}

void paths_free(struct paths *paths)
{
    vec_free(&paths->paths);
    vec_free(&paths->frames);
    vec_free(&paths->calls);
    vec_free(&paths->first_calls);
    table_free(&paths->branches);
    paths->highest_frame = 0;
}
