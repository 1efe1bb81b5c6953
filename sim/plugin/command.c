#include "sim/plugin/command.h"

#include "sim/plugin/catalog.h"
#include "sim/plugin/dialogue.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <stdlib.h>
#include <string.h>

struct command_policy {
    struct user_algorithm entry;
    const char *command;
};

/* A comparison may have one for each side. */
static LIST(struct command_policy *) policies;

static const char *command_of(const struct podsim_scheduler *scheduler)
{
    return ((const struct command_policy *)podsim_scheduler_settings(scheduler)->policy)->command;
}

/* NULL after a failure. `line` is left pointing at what it wrote. */
static json_t *hear(struct dialogue *dialogue, const char **line, struct podsim_error *err)
{
    size_t length;
    *line = child_read_line(dialogue->child, &length, err);
    if (!*line)
        return NULL;
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skip = strncmp(*line, byte_order_mark, 3) == 0 ? 3 : 0;
    json_error_t cause;
    json_t *json = json_loadb(*line + skip, length - skip, JSON_REJECT_DUPLICATES, &cause);
    if (json_is_object(json))
        return json;
    json_decref(json);
    podsim_fail(err, PODSIM_ILLEGAL_DECISION, "wrote a line that is not one JSON object: %s; %s",
                sanitize(*line).text,
                (*line)[skip] == '{' ? cause.text : "other output belongs on standard error");
    return NULL;
}

static bool blame_line(const char *line, struct podsim_error *err)
{
    err->status = PODSIM_ILLEGAL_DECISION;
    return fail_at(err, "wrote %s", sanitize(line).text);
}

static bool read_greeting(const struct field *greeting, const char *line)
{
    static const char *const keys[] = {"protocol", "error", NULL};
    struct field protocol = field_key(greeting, "protocol");
    const char *error = NULL;
    int version = 0;
    if (!field_text(field_key(greeting, "error"), &error) || !(error || field_require(protocol)) ||
        !field_int(protocol, 1, INT32_MAX, &version))
        return blame_line(line, greeting->err);
    if (error)
        return podsim_fail(greeting->err, PODSIM_INVALID, "refuses to run: %s", error);
    /* Before the keys, of which a later protocol may have more. */
    if (version > PROTOCOL)
        return podsim_fail(greeting->err, PODSIM_INVALID,
                           "speaks protocol %d, and needs a newer podsim; this one speaks %d",
                           version, PROTOCOL);
    return field_object(*greeting, keys) || blame_line(line, greeting->err);
}

static bool greet(struct dialogue *dialogue, const struct podsim_scheduler *scheduler,
                  struct podsim_error *err)
{
    const char *line = NULL;
    json_t *json = send_hello(dialogue, scheduler, err) ? hear(dialogue, &line, err) : NULL;
    const struct field greeting = field_root(json, NULL, err);
    bool greeted = json && read_greeting(&greeting, line);
    json_decref(json);
    return greeted;
}

/* Ends the command, and names it in the error. */
static bool dismiss(struct dialogue *dialogue, struct podsim_error *err)
{
    child_destroy(dialogue->child);
    dialogue->child = NULL;
    return fail_at(err, "%s", sanitize_path(dialogue->command).text);
}

static void destroy_dialogue(struct dialogue *dialogue, const struct podsim_scheduler *scheduler)
{
    child_destroy(dialogue->child);
    news_close(dialogue, podsim_scheduler_space(scheduler));
    free(dialogue->jobs.items);
    free(dialogue);
}

static bool open_dialogue(const struct podsim_scheduler *scheduler, void **state,
                          struct podsim_error *err)
{
    struct dialogue *dialogue = allocate(1, sizeof *dialogue);
    news_open(dialogue, podsim_scheduler_space(scheduler));
    dialogue->command = command_of(scheduler);
    dialogue->child = child_start(dialogue->command, err);
    if (dialogue->child && greet(dialogue, scheduler, err)) {
        *state = dialogue;
        return true;
    }
    dismiss(dialogue, err);
    destroy_dialogue(dialogue, scheduler);
    return false;
}

static bool close_dialogue(const struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    struct dialogue *dialogue = podsim_scheduler_state(scheduler);
    bool closed = !dialogue->child || child_finish(dialogue->child, err) || dismiss(dialogue, err);
    destroy_dialogue(dialogue, scheduler);
    return closed;
}

static void note_change(const struct podsim_scheduler *scheduler, const struct podsim_job *job,
                        enum podsim_change change)
{
    struct dialogue *dialogue = podsim_scheduler_state(scheduler);
    if (change == PODSIM_JOB_SUBMITTED)
        APPEND(dialogue->jobs, job);
    if (change == PODSIM_JOB_FINISHED)
        dialogue->jobs.items[job->arrival] = NULL;
    news_of_job(dialogue, scheduler, job, change);
}

static bool take_order(struct dialogue *dialogue, struct podsim_scheduler *scheduler, bool *is_done,
                       struct podsim_error *err)
{
    const char *line = NULL;
    json_t *json = hear(dialogue, &line, err);
    const struct field order = field_root(json, NULL, err);
    bool obeyed = json && (obey(dialogue, scheduler, &order, is_done) || blame_line(line, err));
    json_decref(json);
    return obeyed;
}

static bool converse(struct dialogue *dialogue, struct podsim_scheduler *scheduler,
                     struct podsim_error *err)
{
    const struct podsim_space *space = podsim_scheduler_space(scheduler);
    if (child_has_said_more(dialogue->child))
        return podsim_fail(
            err, PODSIM_ILLEGAL_DECISION,
            "wrote out of turn; after \"done\" it must wait for the next \"decide\"");
    child_renew_time(dialogue->child);
    news_of_chips(dialogue, space);
    fprintf(dialogue->line.stream, "{\"type\": \"decide\", \"time_s\": %s",
            show_exact(podsim_scheduler_now(scheduler)).text);
    for (bool is_done = false; !is_done;)
        if (!send_with_news(dialogue, space, err) ||
            !take_order(dialogue, scheduler, &is_done, err))
            return false;
    return true;
}

static bool decide(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    struct dialogue *dialogue = podsim_scheduler_state(scheduler);
    return converse(dialogue, scheduler, err) || dismiss(dialogue, err);
}

void command_policy_register(const char *command)
{
    static const struct user_algorithm entry = {
        .registered.policy = {COMMAND_POLICY, "a program of your own", .schedule = decide,
                              .uses_estimates = true, .open = open_dialogue,
                              .close = close_dialogue, .changed = note_change},
        .kind = KIND_POLICY,
        .title = "--policy-command",
    };
    bool is_known = false;
    for (size_t i = 0; i < policies.count; i++) {
        bool is_it = command && strcmp(policies.items[i]->command, command) == 0;
        policies.items[i]->entry.is_withdrawn = !is_it;
        is_known |= is_it;
    }
    if (!command || is_known)
        return;
    struct command_policy *policy = allocate(1, sizeof *policy);
    *policy = (struct command_policy){entry, duplicate_text(command)};
    APPEND(policies, policy);
    catalog_add(&policy->entry, NULL);
}
