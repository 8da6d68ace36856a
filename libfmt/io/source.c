#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/index.h"
#include "io/descriptor.h"
#include "io/unpack.h"

enum { FETCH_SIZE = BUFFER_SIZE(64 << 10), PROGRESS_STEP = 1 << 20, MAX_LAYERS = 4, RATIO_GRACE = 32 << 20 };

#define SHRANK "the file shrank while it was read"

prof_input prof_input_path(const char *path)
{
    return (prof_input){.medium = PROF_PATH, .name = path};
}

prof_input prof_input_descriptor(int descriptor)
{
    return (prof_input){
        .medium = PROF_DESCRIPTOR, .descriptor = descriptor, .name = descriptor ? "input" : "standard input"};
}

prof_input prof_input_memory(const void *data, size_t length)
{
    return (prof_input){.medium = PROF_MEMORY, .data = data, .length = length, .name = "input"};
}

prof_input prof_input_callback(prof_read_fn *read, void *user)
{
    return (prof_input){.medium = PROF_CALLBACK, .read = read, .user = user, .name = "input"};
}

static ptrdiff_t read_medium(prof_source *source, uint8_t *out, size_t size)
{
    const prof_input *input = &source->input;
    if (input->medium == PROF_CALLBACK)
        return input->read(input->user, out, size);
    if (input->medium != PROF_MEMORY)
        return read(input->descriptor, out, size);
    size = MIN(size, input->length - source->fetched);
    if (size)
        memcpy(out, (const uint8_t *)input->data + source->fetched, size);
    return (ptrdiff_t)size;
}

static size_t fetch_raw(prof_source *source, uint8_t *out, size_t size)
{
    /* A file that grows is taken as it was when opened. */
    size = MIN(MIN(size, PROGRESS_STEP), source->size - source->fetched);
    while (size && job_progress(source->job, PROF_READING, source->fetched,
                                source->size == UNKNOWN_SIZE ? 0 : source->size)) {
        ptrdiff_t length = read_medium(source, out, size);
        if (length > 0 || (length == 0 && source->size == UNKNOWN_SIZE))
            return (size_t)length;
        if (length == 0)
            return job_fail_at(source->job, PROF_ERR_IO, source->fetched, SHRANK);
        if (source->input.medium == PROF_CALLBACK ? errno != EINTR
                                                  : !descriptor_wait(source->input.descriptor, POLLIN))
            return job_fail_errno(source->job, "read");
    }
    return 0;
}

uint64_t source_packed_offset(const prof_source *source)
{
    while (source->inner)
        source = source->inner;
    return source_offset(source);
}

bool source_within_limits(const prof_source *source, uint64_t unpacked)
{
    return job_within(source->job, PROF_LIMIT_UNPACKED, unpacked) &&
           (unpacked <= RATIO_GRACE ||
            job_within(source->job, PROF_LIMIT_RATIO, unpacked / (source_packed_offset(source) + 1)));
}

static size_t fetch_decoded(prof_source *source, uint8_t *out, size_t size)
{
    struct job *job = source->job;
    size_t length = source->decoder->decode(source->inner, source->state, out, MIN(size, PROGRESS_STEP));
    if (source->salvage && job_met_damage(job)) {
        prof_error damage = job->error;
        const char *name = job->name;
        job_recover(job);
        job->name = NULL;
        job_warn(job, "%s; all that follows is lost, and what came before has no checksum", damage.message);
        job->name = name;
        source->cut = true;
    }
    return source_within_limits(source, source->fetched + length) && job_ok(job) ? length : 0;
}

/* xxHash's state needs a stricter alignment than our blocks have. */
struct fingerprint {
    XXH3_state_t *state;
    char room[sizeof(XXH3_state_t) + _Alignof(XXH3_state_t)];
};

void source_start_fingerprint(prof_source *source)
{
    struct fingerprint *fingerprint = source->fingerprint = mem_new(source->job, 1, sizeof *fingerprint);
    if (!fingerprint)
        return;
    size_t padding = -(uintptr_t)fingerprint->room % _Alignof(XXH3_state_t);
    fingerprint->state = (XXH3_state_t *)(fingerprint->room + padding);
    XXH3_64bits_reset(fingerprint->state);
    XXH3_64bits_update(fingerprint->state, source->at, (size_t)(source->end - source->at));
}

uint64_t source_fingerprint(const prof_source *source)
{
    return source->fingerprint ? XXH3_64bits_digest(source->fingerprint->state) : 0;
}

static size_t fetch(prof_source *source, uint8_t *out, size_t size)
{
    if (source->ended || !job_ok(source->job))
        return 0;
    size_t length = source->decoder ? fetch_decoded(source, out, size) : fetch_raw(source, out, size);
    if (source->fingerprint)
        XXH3_64bits_update(source->fingerprint->state, out, length);
    source->fetched += length;
    source->ended = !length || source->cut;
    return length;
}

/* Moves the window to start `gap` bytes into the buffer, with `room` free after it. */
static bool make_room(prof_source *source, size_t gap, size_t room)
{
    byte_vec *buffer = &source->buffer;
    size_t start = (size_t)(source->at - buffer->items), held = (size_t)(source->end - source->at);
    if (!vec_reserve(source->job, buffer, gap + held + room))
        return false;
    if (start != gap)
        memmove(buffer->items + gap, buffer->items + start, held);
    source->at = buffer->items + gap;
    source->end = source->at + held;
    return true;
}

struct span source_peek(prof_source *source, size_t length)
{
    size_t held = (size_t)(source->end - source->at);
    while (held < length && !source->ended && job_ok(source->job)) {
        byte_vec *buffer = &source->buffer;
        size_t used = (size_t)(source->end - buffer->items);
        if (!held || used == buffer->capacity) {
            /* Half as much again as is held, so that moving it stays linear. */
            if (!make_room(source, 0, MAX(held / 2, FETCH_SIZE)))
                break;
            used = held;
        }
        size_t wanted = MIN(buffer->capacity - used, MAX(length - held, FETCH_SIZE));
        size_t added = fetch(source, buffer->items + used, wanted);
        source->end += added;
        held += added;
    }
    return (struct span){(const char *)source->at, held};
}

struct span source_peek_all(prof_source *source)
{
    return source_peek(source, SIZE_MAX);
}

size_t prof_source_read(prof_source *source, void *buffer, size_t size)
{
    size_t done = 0;
    for (size_t length = 1; done < size && length; done += length) {
        if (source->at == source->end && size - done >= FETCH_SIZE) {
            length = fetch(source, (uint8_t *)buffer + done, size - done);
            continue;
        }
        struct span window = source_peek(source, 1);
        length = MIN(window.length, size - done);
        memcpy((uint8_t *)buffer + done, window.text, length);
        source_consume(source, length);
    }
    return done;
}

bool source_read_into(prof_source *source, byte_vec *bytes, uint64_t length)
{
    while (length) {
        uint64_t sure = source->size == UNKNOWN_SIZE ? 0 : source->size - source_offset(source);
        size_t step = (size_t)MIN(length, MAX(sure, PROGRESS_STEP));
        if (!vec_reserve(source->job, bytes, step))
            return false;
        size_t added = prof_source_read(source, bytes->items + bytes->count, step);
        bytes->count += added;
        if (added < step)
            return false;
        length -= step;
    }
    return true;
}

bool source_skip(prof_source *source, uint64_t length)
{
    while (length) {
        size_t held = source_peek(source, 1).length;
        if (!held)
            return false;
        held = (size_t)MIN(held, length);
        source_consume(source, held);
        length -= held;
    }
    return true;
}

bool source_seek_past(prof_source *source, uint64_t length)
{
    size_t held = (size_t)MIN(length, (uint64_t)(source->end - source->at));
    source_consume(source, held);
    source->fetched += length - held;
    if (source->input.medium != PROF_MEMORY &&
        lseek(source->input.descriptor, (off_t)(length - held), SEEK_CUR) < 0)
        return job_fail_errno(source->job, "read");
    return job_progress(source->job, PROF_READING, source->fetched, source->size);
}

bool source_read_at(const prof_source *source, struct job *job, uint64_t offset, uint8_t *out, size_t length)
{
    if (source->input.medium == PROF_MEMORY)
        return memcpy(out, (const uint8_t *)source->input.data + offset, length);
    for (size_t done = 0; done < length;) {
        ssize_t step = pread(source->input.descriptor, out + done, length - done,
                             (off_t)(source->file_start + offset + done));
        if (step == 0)
            return job_fail_at(job, PROF_ERR_IO, offset + done, SHRANK);
        if (step < 0 && errno != EINTR)
            return job_fail_errno(job, "read");
        done += (size_t)MAX(step, 0);
    }
    return true;
}

bool source_unread(prof_source *source, const void *bytes, size_t length)
{
    if ((size_t)(source->at - source->buffer.items) < length && !make_room(source, length, 0))
        return false;
    source->at -= length;
    if (length)
        memcpy((uint8_t *)source->at, bytes, length);
    return true;
}

bool source_line(prof_source *source, struct span *line)
{
    struct span window = source_peek(source, 1);
    const char *newline;
    for (size_t searched = 0; !(newline = memchr(window.text + searched, '\n', window.length - searched));) {
        searched = window.length;
        if (!job_within(source->job, PROF_LIMIT_LINE, searched))
            return false;
        window = source_peek(source, searched + 1);
        if (window.length == searched)
            break;
    }
    /* What is left of a line that was cut can look whole, with a smaller number. */
    for (const prof_source *layer = source; !newline && layer; layer = layer->inner)
        if (layer->cut)
            return false;
    *line = (struct span){window.text, newline ? (size_t)(newline - window.text) : window.length};
    source_consume(source, line->length + (newline != NULL));
    job_within(source->job, PROF_LIMIT_LINE, line->length);
    while (line->length && line->text[line->length - 1] == '\r')
        line->length--;
    source->line += window.length > 0;
    return window.length && job_ok(source->job);
}

prof_status prof_source_fail(prof_source *source, prof_status code, const char *cause)
{
    job_fail_at(source->job, code, source_offset(source), "%s", cause);
    return job_status(source->job);
}

static prof_source *source_new(struct job *job, prof_source *inner)
{
    prof_source *source = mem_new(job, 1, sizeof *source);
    if (!source) {
        source_close(inner);
        return NULL;
    }
    *source = (prof_source){.job = job, .size = UNKNOWN_SIZE, .inner = inner, .input.medium = PROF_MEMORY};
    vec_reserve(job, &source->buffer, FETCH_SIZE);
    source->at = source->end = source->buffer.items;
    return source;
}

static void open_medium(prof_source *source, prof_input input)
{
    struct stat status;
    if (input.medium == PROF_PATH && (input.descriptor = open(input.name, O_RDONLY | O_CLOEXEC)) < 0) {
        job_fail_errno(source->job, "open");
        return;
    }
    source->input = input;
    if (input.medium == PROF_MEMORY) {
        source->size = input.length;
    } else if (input.medium != PROF_CALLBACK && fstat(input.descriptor, &status) == 0 &&
               S_ISREG(status.st_mode)) {
        off_t start = lseek(input.descriptor, 0, SEEK_CUR);
        source->file_start = (uint64_t)start;
        if (start >= 0 && start < status.st_size)
            source->size = (uint64_t)(status.st_size - start);
    }
}

prof_source *source_open_as_it_is(struct job *job, prof_input input)
{
    prof_source *source = source_new(job, NULL);
    if (source)
        open_medium(source, input);
    if (job_ok(job))
        return source;
    source_close(source);
    return NULL;
}

/* `at_archive`, if not NULL, asks to stop at an archive, and tells whether there was one. */
static prof_source *open_layers(struct job *job, prof_input input, bool salvage, bool *at_archive)
{
    prof_source *source = source_open_as_it_is(job, input);
    for (int layers = 0; source && job_ok(job); layers++) {
        const struct decoder *decoder = unpack_decoder_for(source);
        if (!decoder && span_starts(source_peek(source, 3), BYTE_ORDER_MARK))
            source_consume(source, 3);
        if (!decoder || (at_archive && (*at_archive = decoder->is_archive)))
            break;
        if (layers == MAX_LAYERS) {
            job_fail(job, PROF_ERR_LIMIT, "compressed more than %d times over", MAX_LAYERS);
        } else if ((source = source_new(job, source))) {
            source->salvage = salvage;
            source->state = mem_new(job, 1, decoder->state_size);
            source->decoder = source->state ? decoder : NULL;
        }
    }
    if (job_ok(job))
        return source;
    source_close(source);
    return NULL;
}

/* Never called: its address marks an input that has an opener. */
static ptrdiff_t read_by_opener(void *user, void *buffer, size_t size)
{
    errno = EBADF;
    return -1;
}

prof_input source_input_by(struct source_opener *opener, const char *name)
{
    return (prof_input){.medium = PROF_CALLBACK, .read = read_by_opener, .user = opener, .name = name};
}

prof_source *source_open(struct job *job, prof_input input, bool salvage)
{
    struct source_opener *opener =
        input.medium == PROF_CALLBACK && input.read == read_by_opener ? input.user : NULL;
    return opener ? opener->open(opener, job, salvage) : open_layers(job, input, salvage, NULL);
}

static prof_source *hand_over(struct source_opener *opener, struct job *job, bool salvage)
{
    struct opened_source *opened = (struct opened_source *)opener;
    prof_source *source = opened->source;
    opened->source = NULL;
    job_join(job, &opened->job);
    if (!source)
        job_fail(job, PROF_ERR_IO, "a stream cannot be read twice");
    for (prof_source *layer = source; layer; layer = layer->inner)
        layer->job = job;
    return source;
}

bool source_open_ahead(struct opened_source *opened, const struct job *parent, prof_input input, bool salvage)
{
    bool at_archive = false;
    opened->opener.open = hand_over;
    job_fork(&opened->job, parent);
    opened->job.name = input.name;
    opened->source = open_layers(&opened->job, input, salvage, &at_archive);
    return opened->source && at_archive;
}

void source_close_ahead(struct opened_source *opened)
{
    source_close(opened->source);
    mem_free(opened->job.warnings);
    opened->source = NULL;
    opened->job.warnings = NULL;
    opened->job.warnings_length = 0;
}

void source_close(prof_source *source)
{
    while (source) {
        prof_source *inner = source->inner;
        if (source->decoder && source->decoder->release)
            source->decoder->release(source->state);
        if (source->input.medium == PROF_PATH)
            close(source->input.descriptor);
        mem_free(source->state);
        mem_free(source->fingerprint);
        vec_free(&source->buffer);
        mem_free(source);
        source = inner;
    }
}
