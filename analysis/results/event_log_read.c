#include "analysis/results/event_log.h"

#include "support/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A start may list most of a fleet's chips, which is more than text_file.h takes on a line. */
enum { MAX_LINE = 8 * MAX_FLEET_CHIPS };

/* Most keys are absent from most lines, and field_key would seek other spellings of each. */
static struct field key_of(const struct field *root, const char *key)
{
    json_t *json = json_object_get(root->json, key);
    return (struct field){json_is_null(json) ? NULL : json, root, key, 0, root->err};
}

static bool read_job(const struct field *root, struct log_line *line)
{
    return field_require(key_of(root, "row")) &&
           field_int(key_of(root, "row"), 0, MAX_JOBS, &line->row) &&
           field_int(key_of(root, "size"), 0, INT_MAX, &line->size) &&
           field_text(key_of(root, "slice"), &line->slice) &&
           field_text(key_of(root, "user"), &line->user) &&
           field_int(key_of(root, "priority"), INT_MIN, INT_MAX, &line->priority) &&
           field_text(key_of(root, "chips"), &line->chips) &&
           field_number(key_of(root, "lost_s"), 0, DBL_MAX, &line->lost_s) &&
           field_text(key_of(root, "reason"), &line->reason);
}

static bool read_value(const struct field *root, struct log_line *line)
{
    const char *key = log_value_key(line->kind);
    if (!key || line->undoes)
        return true;
    struct field field = key_of(root, key);
    if (line->kind != FAULT_STATUS)
        return field_require(field) && field_number(field, 0, DBL_MAX, &line->value);
    int status = 0;
    bool read = field_require(field) && field_choice(field, status_names, "status", &status);
    line->value = status;
    return read;
}

static bool read_event(const struct field *root, const struct pods *pods, struct log_line *line)
{
    line->undoes = strcmp(line->what, "undo") == 0;
    struct field kind_field = key_of(root, line->undoes ? "undoes" : "what");
    struct field target_field = key_of(root, "target");
    const char *target = "";
    int kind = 0;
    long long occurrence = 0;
    bool read = field_require(kind_field) &&
                field_choice(kind_field, fault_kind_names, "effect", &kind) &&
                field_require(target_field) && field_text(target_field, &target) &&
                (target_parse(pods, target, false, &line->target, root->err) ||
                 field_blame(target_field)) &&
                field_text(key_of(root, "name"), &line->name) &&
                field_integer(key_of(root, "occurrence"), 1, LLONG_MAX, &occurrence);
    line->kind = (enum fault_kind)kind;
    line->occurrence = occurrence;
    return read && read_value(root, line);
}

static bool read_line(json_t *json, const struct pods *pods, struct log_line *line,
                      struct podsim_error *err)
{
    struct field root = field_root(json, NULL, err);
    struct field time = key_of(&root, "time_s");
    struct field what = key_of(&root, "what");
    *line = (struct log_line){.what = ""};
    return field_require(time) && field_number(time, 0, DBL_MAX, &line->time_s) &&
           field_require(what) && field_text(what, &line->what) &&
           field_text(key_of(&root, "job"), &line->job) &&
           (line->job ? read_job(&root, line) : read_event(&root, pods, line));
}

static bool take_text(const char *text, const struct pods *pods, log_taker *take, void *context,
                      struct podsim_error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (starts_with(text, byte_order_mark))
        text += strlen(byte_order_mark);
    if (text[strspn(text, " \t\r\n")] == '\0')
        return true;
    json_error_t error;
    json_t *json = json_loads(text, 0, &error);
    struct log_line line;
    bool taken = json ? read_line(json, pods, &line, err) && take(context, &line, err)
                      : podsim_fail(err, PODSIM_INVALID, "%s", sanitize(error.text).text);
    json_decref(json);
    return taken;
}

bool read_log(const char *path, const struct pods *pods, log_taker *take, void *context,
              struct podsim_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return podsim_fail(err, PODSIM_INVALID, "%s: %s", sanitize_path(path).text,
                           strerror(errno));
    char *text = allocate(MAX_LINE, 1);
    bool read = true;
    for (long line = 1; read && fgets(text, MAX_LINE, file); line++)
        read = take_text(text, pods, take, context, err) ||
               fail_at(err, "%s:%ld", sanitize_path(path).text, line);
    if (read && ferror(file))
        read =
            podsim_fail(err, PODSIM_INVALID, "%s: %s", sanitize_path(path).text, strerror(errno));
    free(text);
    fclose(file);
    return read;
}
