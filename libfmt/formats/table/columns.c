#include "formats/table/columns.h"

#include "io/cells.h"
#include "model/units.h"

#define FIXED_COLUMNS "time,kind,count,total,duration,leaf,stack"

bool label_columns_find(struct label_columns *columns, struct job *job, const prof_profile *profile)
{
    *columns = (struct label_columns){
        .job = job,
        .profile = profile,
        .places = mem_new(job, profile->strings.count, sizeof *columns->places),
        .used = mem_new(job, profile->label_sets.count, 1),
    };
    for (size_t k = 0; job_ok(job) && k < profile->kinds.count; k++) {
        for (size_t row = 0; row < profile->kinds.items[k]->rows.count; row++) {
            prof_id set = profile->kinds.items[k]->rows.items[row].labels;
            size_t count;
            const prof_label *labels = model_label_set(profile, set, &count);
            for (size_t i = 0; !columns->used[set] && i < count; i++)
                if (!columns->places[labels[i].key] && vec_push(job, &columns->keys, labels[i].key))
                    columns->places[labels[i].key] = (uint32_t)columns->keys.count;
            columns->used[set] = true;
        }
    }
    if (columns->keys.count > MOST_CSV_COLUMNS)
        job_fail(job, PROF_ERR_LIMIT, "a table has at most %d labels, not %zu; choose some with `labels`",
                 MOST_CSV_COLUMNS, columns->keys.count);
    return job_ok(job);
}

void label_columns_free(struct label_columns *columns)
{
    vec_free(&columns->keys);
    mem_free(columns->places);
    mem_free(columns->used);
    vec_free(&columns->text);
}

/* A label that is called like a fixed column gets underscores until its name is free. */
struct span label_column_name(struct label_columns *columns, prof_id key)
{
    struct span name = model_text(columns->profile, key);
    bool taken = !name.length || list_has(FIXED_COLUMNS, name);
    columns->text.count = 0;
    bytes_add(columns->job, &columns->text, name);
    while (taken && vec_push(columns->job, &columns->text, '_')) {
        prof_id other = model_find_string(columns->profile, span_of_bytes(&columns->text));
        taken = other != NO_ID && columns->places[other];
    }
    return span_of_bytes(&columns->text);
}

struct span label_column_text(struct label_columns *columns, prof_id set, prof_id key)
{
    char digits[DECIMAL_SIZE];
    size_t count;
    const prof_label *labels = model_label_set(columns->profile, set, &count);
    columns->text.count = 0;
    for (size_t i = 0, found = 0; i < count; i++) {
        if (labels[i].key != key)
            continue;
        bytes_add(columns->job, &columns->text, span_of(found++ ? "," : ""));
        bytes_add(columns->job, &columns->text, model_label_value(columns->profile, &labels[i], digits));
    }
    return span_of_bytes(&columns->text);
}

struct table_unit table_unit_of(const prof_profile *profile, const struct column *column)
{
    struct table_unit unit = {unit_parse(model_text(profile, column->unit)).size, column->scale};
    for (; unit.scale && unit.factor % 10 == 0; unit.scale--)
        unit.factor /= 10;
    return unit;
}
