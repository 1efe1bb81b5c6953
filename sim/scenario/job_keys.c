#include "sim/scenario/job_keys.h"

#include "sim/scenario/checkpoint.h"
#include "sim/scenario/pool_names.h"
#include "sim/trace/options.h"
#include "sim/workload/workload_types.h"
#include "support/limits.h"

const char *const need_names[] = {"memory", "chips", "slice", "on", NULL};

// clang-format off
#define AT(member) KEY_AT(struct job_entry, member)
#define UNTRACED .places = (IN_PLAIN_JOB | IN_DEFAULTS | IN_VARIANT)
#define OF_STREAM .places = (IN_PLAIN_JOB | IN_DEFAULTS)

const struct key_table job_keys = {"job_keys", .is_merged = true, KEY_ROWS(
    {"name", "Unique among the jobs. It keeps the job's random draws while you edit it. "
     "Default: job0, job1 and so on.", KEY_NAME, AT(job_template.name)},
    {"priority", "Higher goes first. Default: 0.", KEY_INT, AT(job_template.priority),
     .min = -MAX_PRIORITY, .max = MAX_PRIORITY},
    {"user", "A name, for fair_share and the results.", KEY_NAME, AT(user)},
    {"team", "One of teams, whose quota it counts against. Without teams, a name for the results.",
     KEY_NAME, AT(team)},
    {"pools", "The pools or devices that it may use, in order of preference. Default: all that "
     "suit, reserved ones first.", POOL_ORDER_KEY},
    {"device", "Keeps the job to pods of this model. Default: any.", KEY_TEXT,
     .names = NAMES("v5p")},
    {"as", "slice rounds memory or chips up to the smallest legal slice. Default: chips; slice for "
     "a trace on TPUs, and for a train job whose chips make one exactly.", KEY_CHOICE,
     .what = "form", .names = NAMES("chips", "slice")},
    {"twisted", "Whether the slice is a twisted torus. Default: false.", .type = KEY_FLAG},
    {"slices", "So many copies of the slice, joined by the data-centre network. Default: 1.",
     KEY_INT, .min = 1, .max = MAX_FLEET_CHIPS},
    {"min_slices", "Makes it elastic: it runs on as many of its slices as it can get, and at least "
     "this many.", KEY_INT, AT(job_template.min_slices), .min = 1, .max = MAX_FLEET_CHIPS},
    {"resize", "How long an elastic job stops when its slices change. Default: 30s.", KEY_TIME,
     AT(job_template.resize_s), .initial = 30},
    {"recovery", "What it does when it breaks. Default: requeue.", KEY_CHOICE,
     AT(job_template.recovery), .what = "recovery", .names = NAMES("requeue", "hold"),
     .meanings = NAMES("Goes back to the queue.",
                       "Keeps its healthy chips until a repair or free chips complete its shape.")},
    {"estimate", "The run time that the queue assumes. Default: its undisturbed time, with "
     "start-up and saves.", KEY_TIME,
     AT(job_template.estimate_s), .initial = NAN},
    {"startup", "The time that every start takes. Default: 0s.",
     KEY_TIME, AT(job_template.startup_s)},
    {"checkpoint", "Saves, so that a fault loses only the work since the last one: one tier, or a "
     "list. Default: never.", KEY_LIST, .table = &checkpoint_keys, .min = 1, .max = MAX_TIERS,
     .schema = SCHEMA({"type": ["object", "array", "null"], "if": {"type": "object"},
                       "then": "@checkpoint"})},

    {"memory", "Need: the fewest chips that hold this size.", KEY_BYTES, AT(request.memory_bytes),
     UNTRACED},
    {"chips", "Need: so many chips, in any shape.", KEY_INT, AT(request.chips), .min = 1,
     .max = MAX_JOB_CHIPS, UNTRACED},
    {"slice", "Need: a box in any rotation, as a shape or Google's name for one.",
     .schema = SCHEMA("@slice"), UNTRACED},
    {"on", "Need: these chip ids, in rank order and within one pod.", KEY_LIST, .min = 1,
     .max = MAX_FLEET_CHIPS, .schema = SCHEMA({"uniqueItems": true}), UNTRACED,
     .like = &(const struct key_spec){.type = KEY_INT, .max = MAX_FLEET_CHIPS - 1,
                                      .schema = SCHEMA({"type": "integer"})}},
    {.type = KEY_GROUP, .key_at = workload_key_at, UNTRACED},

    {"submit", "When the job arrives, or the first of a stream. Default: 0s.", KEY_TIME,
     AT(source.submit_s), .places = IN_PLAIN_JOB | IN_TRACED_JOB | IN_DEFAULTS},
    {"every", "Makes a stream: the gap between its jobs, fixed or random. It needs count, or the "
     "scenario's until.", KEY_LIKE, .like = &random_time_key, AT(source.gap), OF_STREAM},
    {"count", "How many jobs the stream has. Without every, they all arrive at once.", KEY_LONG,
     .max = 0x1p63, OF_STREAM},
    {"growth", "The stream's rate compounds smoothly from time 0.", KEY_OBJECT, .table = &growth_keys,
     OF_STREAM},
    {"cycle", "The stream's rate goes through these levels, again and again.", KEY_OBJECT,
     .table = &cycle_keys, OF_STREAM},
    {"mix", "Variants, of which each job draws one. A variant's keys override the job's.",
     KEY_LIST, .min = 1,
     .max = MAX_MIX, OF_STREAM,
     .schema = SCHEMA({"items": {"type": "object", "allOf": ["@job_keys", "@variant"]}})},
    {"weight", "In a mix: how likely this variant is. Default: 1.", KEY_NUMBER,
     AT(job_template.weight), .initial = 1, .max = 1e15, .places = IN_VARIANT},
    {"trace", "The path of a log that gives the jobs their times and sizes, relative to this file.",
     KEY_TEXT, .places = IN_PLAIN_JOB | IN_TRACED_JOB},
    {.type = KEY_GROUP, .table = &job_trace_keys, .places = IN_TRACED_JOB}),
    KEY_RULES({RULE_EXACTLY_ONE, need_names,
               .message = "a job needs exactly one of memory, chips, slice and on"}),
    .places = NAMES("plain_job", "traced_job", "defaults", "variant")};
// clang-format on

bool job_entry_read(const struct field *job, struct job_entry *out)
{
    *out = (struct job_entry){0};
    return keys_store(job, &job_keys, ANY_PLACE, out);
}
