/* Which types of event are wanted, which are secret, and which describe the recording. */
#ifndef EVENTS_CHOICE_H
#define EVENTS_CHOICE_H

#include "rules/rules.h"

/* In a JFR file of ours, this event gives the values of the sample that follows it. */
#define VALUES_OF_NEXT "profformat.Values"

struct type_choice {
    const char *list; /* as the option `events` has it */
    bool keeps_secrets;
    bool is_for_a_cut;
    struct rules built_in; /* only its secrets */
    byte_vec matched;      /* by item of the list: whether some type has matched it */
};

/* Call choice_free afterwards, whatever this returns. */
bool choice_init(struct job *job, struct type_choice *choice, const char *list, bool keeps_secrets);
void choice_free(struct type_choice *choice);

/* May be called on any thread. */
bool choice_takes(const struct type_choice *choice, struct span type);
/* Notes that the recording declares this event type. */
void choice_note(struct type_choice *choice, struct span type);
/* At the end: fails if the list asks only for types that were never declared, and warns of single ones. */
bool choice_check(struct job *job, const struct type_choice *choice);
/* Whether the list is one name, without wildcards. */
bool choice_names_one_type(const char *list);

/* With a `field` of NULL, whether all of such an event must stay behind. */
bool choice_is_secret(const struct job *job, const struct type_choice *choice, struct span type,
                      const struct span *field);
/* Such events hold for the whole recording, whenever they were written. */
bool type_describes_recording(struct span type);

#endif
