/* --set PATH=VALUE, where a path is like pod.count, jobs[0].steps or jobs["v3.1"].steps. */
#include "sim/scenario/scenario.h"

#include "sim/scenario/expect_keys.h"
#include "sim/scenario/merge.h"
#include "sim/scenario/pods.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PATH_DEPTH = 16, MAX_SEGMENT_BYTES = 512 };

struct segment {
    char key[MAX_SEGMENT_BYTES];
    long index; /* -1 for a key */
};

struct path {
    struct segment segments[MAX_PATH_DEPTH];
    int count;
    const char *value;
};

static const char *scan_key(const char *text, const char *ends, struct segment *segment)
{
    size_t length = strcspn(text, ends);
    if (length == 0 || length >= sizeof segment->key)
        return NULL;
    memcpy(segment->key, text, length);
    segment->key[length] = '\0';
    return text + length;
}

/* Returns what follows the segment, or NULL. */
static const char *scan_segment(const char *text, bool is_first, struct segment *segment)
{
    segment->index = -1;
    if (*text != '[')
        return is_first || *text++ == '.' ? scan_key(text, ".[=", segment) : NULL;
    text++;
    if (*text == '"' || *text == '\'') {
        text = scan_key(text + 1, *text == '"' ? "\"" : "'", segment);
        text = text && *text ? text + 1 : NULL;
    } else if (isdigit((unsigned char)*text) && text[strspn(text, "0123456789")] == ']') {
        char *end;
        segment->index = strtol(text, &end, 10);
        text = end;
    } else {
        text = scan_key(text, "]", segment); /* the shell took the quotes */
    }
    return text && *text == ']' ? text + 1 : NULL;
}

/* Whether the path ends in a limit, as wait_s.p95.max does. wait_s.max={...} ends in a metric. */
static bool sets_a_limit(const struct path *path)
{
    const char *key = path->segments[path->count - 1].key;
    return (keys_find(&limit_keys, key) || same_name(key, "note")) && *path->value != '{';
}

/* The keys of `expect` are dotted paths themselves, so the segments before a limit form one. */
static void join_metric(struct path *path)
{
    int segments = sets_a_limit(path) ? 3 : 2;
    while (path->count > segments && same_name(path->segments[0].key, "expect")) {
        struct segment *metric = &path->segments[1];
        size_t used = strlen(metric->key);
        struct segment next = metric[1];
        snprintf(metric->key + used, sizeof metric->key - used, ".%s", next.key);
        memmove(metric + 1, metric + 2, (--path->count - 2) * sizeof *metric);
    }
}

static bool scan_path(const char *text, struct path *path)
{
    while (text && *text != '=' && path->count < MAX_PATH_DEPTH) {
        text = scan_segment(text, path->count == 0, &path->segments[path->count]);
        path->count++;
    }
    if (!text || *text != '=' || path->count == 0)
        return false;
    path->value = text + 1;
    join_metric(path);
    return true;
}

static bool find_item(json_t *list, const struct segment *segment, size_t *index,
                      struct podsim_error *err)
{
    size_t count = json_array_size(list);
    *index = segment->index;
    if (segment->index >= 0)
        return *index < count ||
               podsim_fail(err, PODSIM_INVALID, "there is no item %ld in a list of %zu",
                           segment->index, count);
    const char **names = allocate(count + 1, sizeof *names);
    size_t named = 0;
    for (*index = 0; *index < count; ++*index) {
        json_t *item = json_array_get(list, *index);
        const char *name = json_string_value(json_object_get(item, field_spelling(item, "name")));
        if (name && strcmp(name, segment->key) == 0)
            break;
        if (name)
            names[named++] = name;
    }
    const char *near = *index < count ? NULL : nearest_name(names, segment->key);
    free(names);
    if (near)
        return podsim_fail(err, PODSIM_INVALID,
                           "nothing there is named \"%s\"; did you mean \"%s\"?",
                           sanitize(segment->key).text, sanitize(near).text);
    return *index < count ||
           podsim_fail(err, PODSIM_INVALID,
                       "nothing there is named \"%s\"; an index such as [0] works too",
                       sanitize(segment->key).text);
}

/* Whether the path goes on from `pod` with a pool's name, and not with a key or an index. */
static bool names_a_pool(const struct path *path, const json_t *pod)
{
    const struct segment *next = &path->segments[1];
    if (path->count < 2 || !same_name(path->segments[0].key, "pod") || next->index >= 0)
        return false;
    return json_is_array(pod) || (json_is_object(pod) && !keys_find(&pod_keys, next->key) &&
                                  (path->count > 2 || *path->value == '{'));
}

static bool fail_for_pool(const struct pods *pods, const char *wrong, struct podsim_error *err)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < pods->kind_count; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                               pods->kinds[i].name ? sanitize(pods->kinds[i].name).text
                                                   : show_format("[%d]", i).text);
    return podsim_fail(err, PODSIM_INVALID, "no pool is named \"%s\"; write pod.NAME.KEY with %s%s",
                       sanitize(wrong).text, pods->kind_count > 1 ? "one of: " : "the name ",
                       names->str);
}

/* Turns a pool's name into its index, or drops it where `pod` is not a list. Default names are not
 * in the document, so find_item cannot do this. */
static bool resolve_pool(json_t *document, const char *folder, struct path *path,
                         struct podsim_error *err)
{
    json_t *pod = json_object_get(document, field_spelling(document, "pod"));
    if (!names_a_pool(path, pod))
        return true;
    struct segment *segment = &path->segments[1];
    struct pods pods;
    pods_read_names(pod, folder, &pods);
    for (int i = 0; i < pods.kind_count; i++)
        if (g_strcmp0(pods.kinds[i].name, segment->key) == 0)
            segment->index = i;
    /* In a lone pool, it may as well be a misspelt key, which the reader names better. */
    bool may_be_key =
        json_is_object(pod) && (path->count == 2 || !keys_find(&pod_keys, segment[1].key));
    bool resolved = segment->index >= 0 || may_be_key || fail_for_pool(&pods, segment->key, err);
    pods_release(&pods);
    if (segment->index >= 0 && json_is_object(pod))
        memmove(segment, segment + 1, (--path->count - 1) * sizeof *segment);
    return resolved;
}

/* Takes over `value`. Objects that are missing on the way are made. */
static bool assign(json_t *parent, const struct segment *segment, int left, json_t *value,
                   struct podsim_error *err)
{
    size_t index = 0;
    bool in_list = json_is_array(parent);
    bool found = in_list ? find_item(parent, segment, &index, err)
                         : segment->index < 0 || podsim_fail(err, PODSIM_INVALID,
                                                             "[%ld] needs a list", segment->index);
    if (!found) {
        json_decref(value);
        return false;
    }
    const char *key = field_spelling(parent, segment->key);
    key = key ? key : segment->key;
    json_t *child = in_list ? json_array_get(parent, index) : json_object_get(parent, key);
    if (left == 1)
        child = value;
    else if (json_is_object(child) || json_is_array(child))
        child = checked(json_copy(child)); /* like jobs may share it */
    else if (!(child = long_form(key, child)))
        child = checked(json_object());
    if (in_list ? json_array_set_new(parent, index, child)
                : json_object_set_new(parent, key, child)) {
        if (left > 1)
            json_decref(value);
        return podsim_fail(err, PODSIM_INVALID, "the path is not valid UTF-8");
    }
    return left == 1 || assign(child, segment + 1, left - 1, value, err);
}

json_t *setting_value(const char *text, struct podsim_error *err)
{
    json_error_t cause;
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &cause);
    if (!value && (*text == '{' || *text == '['))
        podsim_fail(err, PODSIM_INVALID, "the value is not JSON: %s", sanitize(cause.text).text);
    else if (!value && !(value = json_string(text)))
        podsim_fail(err, PODSIM_INVALID, "the value is not valid UTF-8");
    return value;
}

bool apply_setting(json_t *document, const char *folder, const char *assignment,
                   struct podsim_error *err)
{
    struct path path = {0};
    if (!scan_path(assignment, &path))
        return podsim_fail(err, PODSIM_INVALID,
                           "--set %s: write PATH=VALUE, as in pod.count=2 or jobs[0].steps=5",
                           sanitize(assignment).text);
    json_t *value =
        resolve_pool(document, folder, &path, err) ? setting_value(path.value, err) : NULL;
    return (value && assign(document, path.segments, path.count, value, err)) ||
           fail_at(err, "--set %s", sanitize(assignment).text);
}
