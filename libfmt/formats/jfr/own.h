/* The event types of our own, which make a recording that we wrote read back exactly. Other tools skip them.
 */
#ifndef FORMATS_JFR_OWN_H
#define FORMATS_JFR_OWN_H

#define OWN_PREFIX "profformat."
#define OWN_COMMENT OWN_PREFIX "Comment"
/* Says which kind the events of one type are, and how its columns are named. Comes before them. */
#define OWN_KIND OWN_PREFIX "Kind"
/* Followed by a number: a sample with its count and total, for what no stock event can carry. */
#define OWN_SAMPLE OWN_PREFIX "Sample"
/* One label of a numbered set. It replaces the label with that key that a sample's fields give. */
#define OWN_LABEL OWN_PREFIX "Label"
/* The set that holds for the samples from here on; 0 for none. */
#define OWN_USE_LABELS OWN_PREFIX "UseLabels"

/* The count, total and length of the next sample, where its own fields cannot give them. */
#define OWN_VALUES OWN_PREFIX "Values"
/* A point of a track. */
#define OWN_POINT OWN_PREFIX "Point"

/* A chunk's header has its size, so a chunk is held whole. Each but a file's last is at least this long. */
enum { OWN_CHUNK_SIZE = 16 << 20 };

enum { OWN_LABELS_IN_SET = 256 };

/* As the origin of an OWN_LABEL: the sample has no label with this key. */
enum { LABEL_REMOVED = 3 };

/* As in async-profiler, the descriptor of a function that has none. */
#define NO_DESCRIPTOR "()L;"

#endif
