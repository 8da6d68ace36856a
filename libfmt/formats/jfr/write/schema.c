/* The types that a written recording declares, and its metadata event. */
#include <stdio.h>

#include "formats/jfr/write/writer.h"
#include "jfr/copy.h"

enum field_form { INLINE, POOLED, ARRAY };

struct field {
    const char *name;
    enum type_id type;
    enum field_form form;
    enum field_role role;
    enum type_id unit; /* the annotation that gives it one */
    enum type_id only_in;
};

/* A name means one thing, unless a row further up says otherwise for one type. */
static const struct field fields[] = {
    {"name", T_SYMBOL, POOLED, .only_in = T_METHOD},
    {"name", T_SYMBOL, POOLED, .only_in = T_CLASS},
    {"name", T_SYMBOL, POOLED, .only_in = T_PACKAGE},
    {"name", T_SYMBOL, POOLED, .only_in = T_CLASS_LOADER},
    {"type", T_FRAME_TYPE, POOLED, .only_in = T_STACK_FRAME},
    {"startTime", T_LONG, INLINE, F_TIME, T_TIMESTAMP},
    {"allocationTime", T_LONG, INLINE, F_TIME, T_TIMESTAMP},
    {"duration,samplingPeriod", T_LONG, INLINE, F_TOTAL, T_TIMESPAN},
    {"weight,allocationSize,size", T_LONG, INLINE, F_TOTAL, T_DATA_AMOUNT},
    {"length", T_LONG, INLINE, F_ZERO, T_TIMESPAN},
    {"total", T_LONG, INLINE, F_TOTAL},
    {"count", T_LONG, INLINE, F_COUNT},
    {"samples", T_INT, INLINE, F_COUNT},
    {"eventThread,sampledThread", T_THREAD, POOLED, F_THREAD},
    {"stackTrace", T_STACK_TRACE, POOLED, F_STACK},
    {"state", T_THREAD_STATE, POOLED, F_STATE},
    {"objectClass,monitorClass,thrownClass", T_CLASS, POOLED, F_CLASS},
    {"previousOwner", T_THREAD, POOLED},
    {"type", T_CLASS, POOLED},
    {"method", T_METHOD, POOLED},
    {"descriptor", T_SYMBOL, POOLED},
    {"classLoader", T_CLASS_LOADER, POOLED},
    {"package", T_PACKAGE, POOLED},
    {"frames", T_STACK_FRAME, ARRAY},
    {"failed,biased,truncated,hidden,timed,mixedRates,hasCount,hasTotal", T_BOOLEAN},
    {"lineNumber,bytecodeIndex,modifiers,countScale,totalScale,origin", T_INT},
    {"address,osThreadId,javaThreadId,id,eventType,period,set,number,countPosition,totalPosition,clockStart",
     T_LONG},
    {NULL, T_STRING},
};

enum type_form { PLAIN, SIMPLE, ANNOTATION, EVENT };

static const struct type {
    const char *name, *fields;
    enum type_form form;
    const char *label;
} types[T_FIRST_SAMPLE] = {
    [T_BOOLEAN] = {"boolean"},
    [T_INT] = {"int"},
    [T_LONG] = {"long"},
    [T_STRING] = {"java.lang.String"},
    [T_LABEL] = {"jdk.jfr.Label", "value", ANNOTATION},
    [T_TIMESTAMP] = {"jdk.jfr.Timestamp", "value", ANNOTATION},
    [T_TIMESPAN] = {"jdk.jfr.Timespan", "value", ANNOTATION},
    [T_DATA_AMOUNT] = {"jdk.jfr.DataAmount", "value", ANNOTATION},
    [T_CLASS_LOADER] = {"jdk.types.ClassLoader", "type,name"},
    [T_PACKAGE] = {"jdk.types.Package", "name"},
    [T_STACK_FRAME] = {"jdk.types.StackFrame", "method,lineNumber,bytecodeIndex,type"},
    [T_FRAME_TYPE] = {"jdk.types.FrameType", "description", SIMPLE},
    [T_THREAD_STATE] = {"jdk.types.ThreadState", "name", SIMPLE},
    [T_THREAD] = {"java.lang.Thread", "osName,osThreadId,javaName,javaThreadId"},
    [T_STACK_TRACE] = {"jdk.types.StackTrace", "truncated,frames"},
    [T_METHOD] = {"jdk.types.Method", "type,name,descriptor,modifiers,hidden"},
    [T_CLASS] = {"java.lang.Class", "classLoader,name,package,modifiers"},
    [T_SYMBOL] = {"jdk.types.Symbol", "string", SIMPLE},
    [T_ACTIVE_SETTING] = {"jdk.ActiveSetting", "startTime,id,name,value", EVENT, "Recording Setting"},
    [T_WRITTEN_BY] = {JFR_WRITTEN_BY, "startTime,version,producer,defaultColumn,clockStart", EVENT,
                      "Written by libprofformat"},
    [T_COMMENT] = {OWN_COMMENT, "startTime,text", EVENT, "Comment"},
    [T_KIND] = {OWN_KIND,
                "startTime,eventType,name,period,timed,mixedRates,"
                "hasCount,countName,countUnit,countScale,countPosition,"
                "hasTotal,totalName,totalUnit,totalScale,totalPosition",
                EVENT, "Kind of Sample"},
    [T_OWN_LABEL] = {OWN_LABEL, "startTime,set,key,text,number,unit,origin", EVENT, "Label"},
    [T_USE_LABELS] = {OWN_USE_LABELS, "startTime,set", EVENT, "Labels of the Next Samples"},
    [T_VALUES] = {OWN_VALUES, "startTime,count,total,length", EVENT, "Values of the Next Sample"},
    [T_POINT] = {OWN_POINT, "startTime,track,source,length,number,cause", EVENT, "Pause or Reading"},
};

static const struct field *field_of(struct span name, size_t type)
{
    const struct field *field = fields;
    while (field->name && !(list_has(field->name, name) && (!field->only_in || field->only_in == type)))
        field++;
    return field;
}

void schema_describe_fields(struct kind_plan *plan)
{
    const char *names = plan->carrier->fields;
    for (struct span name; list_next(&names, &name);) {
        enum field_role role = field_of(name, T_FIRST_SAMPLE)->role;
        plan->roles[plan->field_count++] = (uint8_t)role;
        plan->has[role] = true;
        plan->lasts |= span_is(name, "duration");
    }
}

struct tree {
    prof_profile *strings;
    byte_vec bytes;
};

static void add_word(struct tree *tree, struct span text)
{
    add_number(&tree->strings->job, &tree->bytes, model_string(tree->strings, text));
}

/* `attributes` has keys and values in turn, and ends with a NULL key. A NULL value leaves its key out. */
static void add_element(struct tree *tree, const char *tag, const char *const *attributes, size_t children)
{
    size_t count = 0;
    for (size_t i = 0; attributes[i]; i += 2)
        count += attributes[i + 1] != NULL;
    add_word(tree, span_of(tag));
    add_number(&tree->strings->job, &tree->bytes, count);
    for (size_t i = 0; attributes[i]; i += 2) {
        if (attributes[i + 1]) {
            add_word(tree, span_of(attributes[i]));
            add_word(tree, span_of(attributes[i + 1]));
        }
    }
    add_number(&tree->strings->job, &tree->bytes, children);
}

#define ATTRIBUTES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *decimal(char text[DECIMAL_SIZE], size_t number)
{
    text_decimal(text, (int64_t)number, 0);
    return text;
}

static void add_annotation(struct tree *tree, enum type_id type, const char *value)
{
    char id[DECIMAL_SIZE];
    add_element(tree, "annotation", ATTRIBUTES("class", decimal(id, type), "value", value), 0);
}

static void add_class(struct tree *tree, size_t id, struct type type)
{
    char number[DECIMAL_SIZE], name[32];
    size_t count = type.label != NULL;
    const char *names = type.fields;
    for (struct span next; list_next(&names, &next);)
        count++;
    const char *parent = type.form == EVENT        ? "jdk.jfr.Event"
                         : type.form == ANNOTATION ? "java.lang.annotation.Annotation"
                                                   : NULL;
    add_element(tree, "class",
                ATTRIBUTES("id", decimal(number, id), "name", type.name, "superType", parent, "simpleType",
                           type.form == SIMPLE ? "true" : NULL),
                count);
    names = type.fields;
    for (struct span next; list_next(&names, &next);) {
        const struct field *field = field_of(next, id);
        snprintf(name, sizeof name, "%.*s", SPAN_ARGS(next));
        add_element(tree, "field",
                    ATTRIBUTES("name", name, "class", decimal(number, field->type), "constantPool",
                               field->form == POOLED ? "true" : NULL, "dimension",
                               field->form == ARRAY ? "1" : NULL),
                    field->unit != 0);
        if (field->unit)
            add_annotation(tree, field->unit, field->unit == T_DATA_AMOUNT ? "BYTES" : "TICKS");
    }
    if (type.label)
        add_annotation(tree, T_LABEL, type.label);
}

static void add_tree(struct tree *tree, const struct jfr_writer *writer)
{
    add_element(tree, "root", ATTRIBUTES(NULL), 2);
    add_element(tree, "metadata", ATTRIBUTES(NULL), T_FIRST_SAMPLE - T_BOOLEAN + writer->plans.count);
    for (size_t id = T_BOOLEAN; id < T_FIRST_SAMPLE; id++)
        add_class(tree, id, types[id]);
    for (size_t i = 0; i < writer->plans.count; i++) {
        const struct kind_plan *plan = &writer->plans.items[i];
        struct type type = {plan->carrier->event, plan->carrier->fields, EVENT, plan->carrier->label};
        char name[sizeof OWN_SAMPLE + DECIMAL_SIZE];
        if (!type.label) {
            snprintf(name, sizeof name, OWN_SAMPLE "%zu", i);
            type.name = name;
            type.label = model_text(writer->profile, plan->kind->name).text;
        }
        add_class(tree, T_FIRST_SAMPLE + i, type);
    }
    add_element(tree, "region", ATTRIBUTES("locale", "en_US", "gmtOffset", "0"), 0);
}

void schema_add_metadata(struct jfr_writer *writer, byte_vec *bytes)
{
    struct job *job = writer->job;
    struct tree tree = {.strings = model_new(job, INTAKE_EVERYTHING)};
    if (!tree.strings)
        return;
    model_cstring(tree.strings, JFR_WRITTEN_BY);
    add_tree(&tree, writer);
    job_join(job, &tree.strings->job);

    size_t start = event_begin(job, bytes, JFR_METADATA_EVENT);
    add_number(job, bytes, 0);
    /* The JDK keeps its types from one chunk to the next while this id stays, also across joined files. */
    uint32_t id = hash_bytes(tree.bytes.items, job_ok(job) ? tree.bytes.count : 0, 0);
    for (size_t i = 0; i < tree.strings->strings.count; i++)
        id = hash_bytes(model_text(tree.strings, (prof_id)i).text,
                        model_text(tree.strings, (prof_id)i).length, id);
    add_number(job, bytes, id >> 1);
    add_number(job, bytes, tree.strings->strings.count);
    for (size_t i = 0; i < tree.strings->strings.count; i++)
        add_string(job, bytes, model_text(tree.strings, (prof_id)i));
    bytes_add(job, bytes, span_of_bytes(&tree.bytes));
    jfr_event_end(job, bytes, start);
    vec_free(&tree.bytes);
    prof_profile_free(tree.strings);
}
