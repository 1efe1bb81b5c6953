#include "sim/scenario/request_trace.h"

#include "sim/scenario/entries.h"

static bool add_replay(struct scenario *scenario, const struct field *requests, size_t source)
{
    struct field path = field_key(requests, "trace");
    struct trace_options options;
    if (!field_require(path) || !trace_options_read(requests, SUBJECT_REQUESTS, &options))
        return false;
    struct trace *trace = load_trace(scenario, path, &options);
    if (!trace)
        return false;
    APPEND(scenario->request_replays, (struct request_replay){trace, source});
    return true;
}

bool read_request_log(void *scenario, const struct field *requests, struct request_log *out)
{
    struct scenario *owner = scenario;
    size_t source = owner->sources.count - 1;
    size_t count = owner->request_replays.count;
    /* A service's work is read again for its prefill replicas. */
    bool is_loaded = count > 0 && owner->request_replays.items[count - 1].source == source;
    if (!is_loaded && !add_replay(owner, requests, source))
        return false;
    const struct trace *trace = owner->request_replays.items[count - is_loaded].trace;
    *out = (struct request_log){trace->requests.items, trace->requests.count};
    return true;
}

static void add_logged_requests(json_t *list, struct field job)
{
    struct field serve = field_key(&job, "serve");
    struct field requests = field_key(&serve, "requests");
    if (json_is_string(field_key(&requests, "trace").json))
        json_array_append(list, requests.json);
}

json_t *logged_requests_in(json_t *document)
{
    json_t *list = checked(json_array());
    struct field root = field_root(document, NULL, NULL);
    struct field jobs = field_key(&root, "jobs");
    add_logged_requests(list, field_key(&root, "defaults"));
    for (size_t i = 0; i < json_array_size(jobs.json); i++)
        add_logged_requests(list, field_item(&jobs, i));
    return list;
}
