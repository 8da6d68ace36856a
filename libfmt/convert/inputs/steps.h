/* The steps of listing. They mark files with an omission, and leave them in the list. */
#ifndef CONVERT_INPUTS_STEPS_H
#define CONVERT_INPUTS_STEPS_H

#include "convert/inputs/inputs.h"

void inputs_free_file(struct listed_input *file);
/* Adds the input, or all that is below it if it is a directory. */
void walk_input(struct job *job, prof_input input, const prof_options *options, struct input_list *list);
/* FOLDER/NAME, kept with the list. */
const char *walk_join(struct job *job, struct input_list *list, const char *folder, const char *name);
/* Puts the members of each archive in its place. */
void archives_expand(struct job *job, const prof_options *options, struct input_list *list);
void archives_close(struct input_list *list);
/* Finds a file's format from `input`, which has its bytes or the start of them. */
void survey_file(struct job *job, const prof_options *options, struct listed_input *file, prof_input input);
/* A fault in a file's bytes is for its reader to report, so this forgets it. */
void survey_forget_fault(struct job *job);
/* Finds each file's format. */
void survey_formats(struct job *job, const prof_options *options, struct input_list *list);
/* Keeps one file of each recording that JMH or YourKit saved several times. */
void conventions_apply(struct job *job, struct input_list *list);
/* Whether the survey took the file for a result of JMH, which is no input but says something of others. */
bool jmh_is_result(const struct listed_input *file);
/* Gives the files of JMH's trials their operations. */
void jmh_count_operations(struct job *job, struct input_list *list);
/* These two need the files' contents. */
void repeats_find(struct job *job, struct input_list *list);
void unmarked_check(struct job *job, struct input_list *list);
/* Returns whether any file's `source` is other than before. */
bool sources_name(struct job *job, struct input_list *list);

/* With its last slash. */
static inline struct span folder_of(const struct listed_input *file)
{
    const char *slash = strrchr(file->input.name, '/');
    return (struct span){file->input.name, slash ? (size_t)(slash + 1 - file->input.name) : 0};
}

static inline struct span base_name_of(const struct listed_input *file)
{
    return span_of(file->input.name + folder_of(file).length);
}

static inline uint64_t hash_span(struct span text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text.text, text.length, seed);
}

/* Maps hashes to the first file that gave each. */
struct claim {
    uint64_t key;
    struct listed_input *file;
};

typedef TABLE(struct claim) claim_table;

/* Has each file claim the fingerprints that it had when it was as long as the origin of some other file. */
void grown_claim_beginnings(struct job *job, struct input_list *list, claim_table *origins);

/* Returns the claim on `key`, which is `file`'s if it is the first. NULL on failure. */
static inline struct claim *claim(struct job *job, claim_table *claims, uint64_t key,
                                  struct listed_input *file)
{
    struct claim wanted = {key, file};
    uint32_t id = table_intern(job, claims, &wanted, sizeof key);
    return id == NO_ID ? NULL : &claims->items[id];
}

static inline struct listed_input *claimant(const struct job *job, const claim_table *claims, uint64_t key)
{
    uint32_t id = table_find(job, claims, &key, sizeof key);
    return id == NO_ID ? NULL : claims->items[id].file;
}

/* Settles a claim that two files make for the same samples. A file that was named always stays. */
static inline void contest(struct claim *claim, struct listed_input *rival, bool rival_is_better,
                           enum omission omission)
{
    struct listed_input *holder = claim->file;
    if (holder == rival || (!holder->directory && !rival->directory))
        return;
    bool rival_wins = holder->directory && (!rival->directory || rival_is_better);
    (rival_wins ? holder : rival)->omission = omission;
    claim->file = rival_wins ? rival : holder;
}

#endif
