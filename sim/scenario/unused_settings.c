/* Settings that are sound but cannot affect this run. */
#include "sim/scenario/warnings.h"

#include "sim/plugin/catalog.h"
#include "sim/scenario/checkpoint.h"
#include "sim/workload/serving/serving.h"
#include "sim/workload/workload_types.h"
#include "support/names.h"
#include "support/table.h"

#include <math.h>
#include <string.h>

/* What the jobs and events use, all together. */
struct features {
    unsigned needs; /* a bit for each podsim_need */
    unsigned fault_kinds_used;
    bool priorities_differ;
    bool several_islands;
    bool interrupts_repeatedly;
    bool links_can_fail;
    bool degrades_to_zero;
    bool gives_notice;
    bool saves_at_device_rate;
    unsigned uses;          /* as in workload_traits */
    unsigned stacks;        /* a bit for each that serves a model */
    unsigned served_dtypes; /* likewise, of their weights */
    const struct job_template *first;
};

static bool is_unstated(struct storage_transfer transfer)
{
    return isnan(transfer.time_s) && isnan(transfer.bytes_per_s);
}

static void add_template(struct features *features, const struct job_template *job_template)
{
    features->needs |= 1U << job_template->request->need;
    features->first = features->first ? features->first : job_template;
    features->priorities_differ |= job_template->priority != features->first->priority;
    features->several_islands |= job_template->request->slices > 1;
    features->uses |= job_template->workload->traits.uses;
    if (job_template->workload->traits.uses & USES_SERVING_PARAMETERS) {
        const struct serving *serving = job_template->workload->spec;
        features->stacks |= 1U << serving->stack;
        features->served_dtypes |= 1U << serving->dtype;
    }
    for (const struct checkpoint_spec *checkpoint = job_template->tiers;
         checkpoint < job_template->tiers + job_template->tier_count; checkpoint++)
        features->saves_at_device_rate |=
            !isnan(checkpoint->bytes) &&
            (is_unstated(checkpoint->save) || is_unstated(checkpoint->restore));
}

static struct features features_of(const struct scenario *scenario)
{
    struct features features = {0};
    for (size_t i = 0; i < scenario->sources.count; i++)
        for (int j = 0; j < scenario->sources.items[i].template_count; j++)
            add_template(&features, &scenario->sources.items[i].job_templates[j]);
    for (size_t i = 0; i < scenario->events.count; i++) {
        const struct fault_spec *event = &scenario->events.items[i];
        features.fault_kinds_used |= 1U << event->kind;
        features.gives_notice |=
            isfinite(event->grace_s) && (event->grace_s > 0 || event->kind == FAULT_ABSENT);
        features.degrades_to_zero |= event->kind == FAULT_DEGRADE && event->value == 0;
        features.links_can_fail |=
            features.degrades_to_zero ||
            (event->kind == FAULT_FAIL && !is_made_of_chips(event->target.unit));
        features.interrupts_repeatedly |=
            fault_recurs(event) && fault_may_interrupt(event, scenario->scheduling.move_below);
    }
    for (int i = 0; i < scenario->pods.kind_count; i++)
        features.several_islands |= scenario->pods.kinds[i].fabric == FABRIC_SWITCH;
    return features;
}

static bool can_break(const struct features *features)
{
    return features->fault_kinds_used & (1U << FAULT_FAIL | 1U << FAULT_CORRUPT) ||
           features->links_can_fail;
}

static void warn_if(bool is_idle, struct scenario *scenario, struct field field, const char *text)
{
    if (is_idle && field.json)
        scenario_warn_idle(scenario, field, "%s", text);
}

static void warn_for_workload(void *scenario, struct field key, const char *text)
{
    scenario_warn_idle(scenario, key, "%s", text);
}

/* The `bytes` of checkpoints that some template has, and that some template divides by a rate. */
struct bytes_in_use {
    struct table kept;
    struct table rated;
};

/* `job` is as it was written. */
static void check_bytes(struct field job, const struct bytes_in_use *use, struct scenario *scenario)
{
    struct field checkpoint = field_key(&job, "checkpoint");
    for (size_t i = 0; i < checkpoint_tier_count(&checkpoint); i++) {
        struct field tier = checkpoint_tier(&checkpoint, i);
        struct field bytes = field_key(&tier, "bytes");
        warn_if(!table_find(&use->rated, &bytes.json, sizeof(json_t *)), scenario, bytes,
                table_find(&use->kept, &bytes.json, sizeof(json_t *))
                    ? "has no effect: save and restore are both times"
                    : "has no effect: every job replaces it");
    }
    for (const struct workload_type *const *type = workload_types; *type; type++)
        if ((*type)->warn_of_keys)
            (*type)->warn_of_keys(&job, warn_for_workload, scenario);
    struct field mix = field_key(&job, "mix");
    for (size_t i = 0; i < json_array_size(mix.json); i++)
        check_bytes(field_item(&mix, i), use, scenario);
}

static void check_all_bytes(const struct field *root, struct scenario *scenario)
{
    struct bytes_in_use use = {0};
    for (size_t i = 0; i < json_array_size(scenario->checkpoints); i++) {
        struct field checkpoint = field_root(json_array_get(scenario->checkpoints, i), NULL, NULL);
        json_t *bytes = field_key(&checkpoint, "bytes").json;
        if (bytes)
            *table_place(&use.kept, &bytes, sizeof(json_t *)) = bytes;
        if (bytes &&
            (checkpoint_needs_bytes(&checkpoint) || isfinite(scenario->storage_bytes_per_s)))
            *table_place(&use.rated, &bytes, sizeof(json_t *)) = bytes;
    }
    check_bytes(field_key(root, "defaults"), &use, scenario);
    struct field jobs = field_key(root, "jobs");
    for (size_t i = 0; i < json_array_size(jobs.json); i++)
        check_bytes(field_item(&jobs, i), &use, scenario);
    table_release(&use.kept, NULL);
    table_release(&use.rated, NULL);
}

static bool queue_is(const struct scenario *scenario, const char *name)
{
    return strcmp(scenario->scheduling.queue->name, name) == 0;
}

static void check_scheduler(struct field object, const struct features *features,
                            struct scenario *scenario)
{
    const struct scheduling *set = &scenario->scheduling;
    const unsigned loose = 1U << PODSIM_NEED_MEMORY | 1U << PODSIM_NEED_CHIPS;

    bool built_in = !catalog_user_algorithm(set->queue);
    const struct {
        const char *key;
        bool is_unused;
        const char *text;
    } checks[] = {
        {"selection", !(features->needs & loose), "has no effect: no job asks for memory or chips"},
        {"placement", !(features->needs & 1U << PODSIM_NEED_SLICE),
         "has no effect: no job asks for a slice"},
        {"sharing", set->sharing && !(features->needs & 1U << PODSIM_NEED_MEMORY),
         "has no effect: only jobs that ask for memory share chips"},
        {"preemption", set->preemption && built_in && !features->priorities_differ,
         "has no effect: all jobs have the same priority"},
        {"detect", set->detect_s > 0 && !can_break(features), "has no effect: nothing fails"},
        {"move_below", set->move_below > 0 && !(features->fault_kinds_used & 1U << FAULT_HEALTH),
         "has no effect: no event changes health"},
        {"backfill_depth",
         built_in && !queue_is(scenario, "easy") && !queue_is(scenario, "conservative"),
         "has no effect: only easy and conservative backfill"},
        {"half_life",
         built_in ? !queue_is(scenario, "fair_share") : queue_is(scenario, COMMAND_POLICY),
         "has no effect: the queue is not fair_share"},
        {"options", built_in, "has no effect: the built-in policies take no options"},
    };
    for (size_t i = 0; i < LENGTH(checks); i++)
        warn_if(checks[i].is_unused, scenario, field_key(&object, checks[i].key), checks[i].text);
}

/* Those of language models' work. */
static void check_model_parameters(const struct field *override, const struct features *features,
                                   struct scenario *scenario)
{
    static const char *const for_training[] = {
        "matmul_efficiency",  "attention_efficiency",  "expert_efficiency", "matmul_tile",
        "attention_tile",     "memory_overlap",        "kernel_overhead",   "elementwise_passes",
        "routing_passes",     "quantizing_passes",     "overlap",           "tensor_overlap",
        "host_bandwidth",     "host_reduce_bandwidth", "training_errors",   "megatron_matmuls",
        "megatron_attention", "megatron_elementwise",  "peak_flops"};
    static const char *const speedups[] = {
        [DTYPE_INT8] = "int8_speedup", [DTYPE_FP8] = "fp8_speedup"};
    bool trains = features->uses & USES_TRAINING_PARAMETERS;
    for (size_t i = 0; i < LENGTH(for_training); i++)
        warn_if(!trains, scenario, field_key(override, for_training[i]),
                features->stacks ? "has no effect: no job has train, and a service goes by its "
                                   "stack's figures"
                                 : "has no effect: no job has train or a program");
    warn_if(true, scenario, field_key(override, "dcn_jitter"),
            "has no effect: the traffic between slices is simulated; see host_reduce_bandwidth");
    for (int dtype = DTYPE_INT8; dtype <= DTYPE_FP8; dtype++)
        warn_if(!trains && !(features->served_dtypes & 1U << dtype), scenario,
                field_key(override, speedups[dtype]),
                "has no effect: no job has train, or serves a model of that type");
    for (int stack = 0; stack < STACKS; stack++)
        warn_if(!(features->stacks & 1U << stack), scenario,
                field_key(override, stack_names[stack]),
                "has no effect: no job serves a model with that stack");
}

static void check_override(struct field pod, const struct features *features,
                           struct scenario *scenario)
{
    static const char *const for_collectives[] = {"link_bandwidth", "link_latency",
                                                  "launch_overhead"};
    static const char *const for_dcn[] = {"dcn_bandwidth", "dcn_latency", "dcn_oversubscription"};
    struct field override = field_key(&pod, "override");
    bool crosses_dcn =
        features->uses & USES_DCN || (features->uses & USES_LINKS && features->several_islands);
    for (size_t i = 0; i < LENGTH(for_collectives); i++)
        warn_if(!(features->uses & USES_LINKS), scenario, field_key(&override, for_collectives[i]),
                "has no effect: no job has a collective in its step");
    for (size_t i = 0; i < LENGTH(for_dcn); i++)
        warn_if(!crosses_dcn, scenario, field_key(&override, for_dcn[i]),
                "has no effect: no collective crosses the DCN");
    check_model_parameters(&override, features, scenario);
    warn_if(!(features->needs & 1U << PODSIM_NEED_SLICE) || !features->links_can_fail, scenario,
            field_key(&override, "reroutes"), "has no effect: no link fails under a slice");
    warn_if(!features->saves_at_device_rate, scenario, field_key(&override, "storage_bandwidth"),
            "has no effect: no checkpoint has a size and lacks save or restore");
    warn_if(!(features->uses & USES_HBM), scenario, field_key(&override, "hbm_bandwidth"),
            "has no effect: no job has a collective in its step");
    warn_if(!(features->uses & USES_FLOPS), scenario, field_key(&override, "flops"),
            "has no effect: no job gives its computing in FLOP");
}

static bool states_cost(struct storage_transfer transfer)
{
    return transfer.time_s > 0 || transfer.bytes_per_s > 0;
}

/* Only if no pool that the job could use offers the slice. */
static void check_slice_size(struct field job, const struct podsim_request *request,
                             struct scenario *scenario)
{
    int chips = request->need == PODSIM_NEED_SLICE ? podsim_shape_volume(&request->shape) : 0;
    const struct device_model *limited = NULL;
    for (int i = 0; i < scenario->pods.kind_count; i++) {
        const struct pod_kind *pool = &scenario->pods.kinds[i];
        if (request->barred_kinds >> i & 1 || chips > pool->each[UNIT_CHIP])
            continue;
        if (pool->model->largest_slice == 0 || chips <= pool->model->largest_slice)
            return;
        limited = pool->model;
    }
    if (limited)
        scenario_warn(
            scenario, job, "asks for a slice of %s chips, and the largest that %s offers has %s",
            show_count(chips).text, limited->name, show_count(limited->largest_slice).text);
}

static void check_tier(struct field job, const struct job_template *job_template,
                       const struct checkpoint_spec *tier, const struct features *features,
                       struct scenario *scenario)
{
    bool states_bytes =
        !isnan(tier->bytes) && tier->bytes != job_template->workload->traits.state_bytes;
    if (tier->automatic && !features->interrupts_repeatedly && !scenario->scheduling.preemption &&
        !scenario->teams.have_quotas)
        scenario_warn(
            scenario, job,
            "will never save before it is first interrupted: checkpoint.every is auto, and nothing "
            "interrupts jobs repeatedly");
    if (isinf(tier->every_s) && !tier->automatic && !tier->on_notice &&
        (states_cost(tier->save) || states_cost(tier->restore) || states_bytes))
        scenario_warn(scenario, job,
                      job_template->tier_count > 1
                          ? "one of its tiers will never save: it has no `every`"
                          : "will never save: its checkpoint has no `every`");
    warn_if(tier->on_notice && !features->gives_notice, scenario, job,
            "its on_notice has no effect: no drain has a grace, and no pool is retired");
}

static void check_job(struct field job, const struct job_source *source,
                      const struct features *features, struct scenario *scenario)
{
    warn_if(source->submit_s >= scenario->until_s, scenario, job,
            "has no effect: the run ends before it is submitted");
    for (int i = 0; i < source->template_count; i++) {
        const struct job_template *job_template = &source->job_templates[i];
        const struct workload_traits *traits = &job_template->workload->traits;
        if (job_template->rejection)
            scenario_warn(scenario, job, "will be rejected: %s", job_template->rejection);
        else if (traits->idle_setting)
            scenario_warn_idle(scenario, job, "%s", traits->idle_setting);
        else if (traits->warning)
            scenario_warn(scenario, job, "%s", traits->warning);
        check_slice_size(job, job_template->request, scenario);
    }
    const struct job_template *job_template = source->job_templates;
    warn_if(!isnan(job_template->estimate_s) && !scenario->scheduling.queue->uses_estimates,
            scenario, job, "its estimate has no effect: the queue policy uses none");
    for (int i = 0; i < job_template->tier_count; i++)
        check_tier(job, job_template, &job_template->tiers[i], features, scenario);
    bool is_elastic = false;
    for (int i = 0; i < source->template_count; i++)
        is_elastic |= source->job_templates[i].min_slices > 0;
    warn_if(!is_elastic, scenario, field_key(&job, "resize"),
            "has no effect: the job has no min_slices below its slices");
    warn_if(job_template->recovery == RECOVERY_HOLD && !can_break(features), scenario,
            field_key(&job, "recovery"), "has no effect: nothing fails");
}

static void check_defaults(struct field defaults, struct scenario *scenario)
{
    for (void *at = json_object_iter(defaults.json); at;
         at = json_object_iter_next(defaults.json, at)) {
        struct field setting = field_key(&defaults, json_object_iter_key(at));
        warn_if(!same_name(setting.key, "note") &&
                    !json_object_get(scenario->inherited, json_object_iter_key(at)),
                scenario, setting, "has no effect: every job replaces it");
    }
}

static bool runs_own_scheduling(const struct scenario *scenario)
{
    const struct scheduling *set = &scenario->scheduling;
    return catalog_user_algorithm(set->selection) || catalog_user_algorithm(set->placement) ||
           catalog_user_algorithm(set->queue);
}

static void check_event(struct field object, const struct fault_spec *event,
                        const struct features *features, struct scenario *scenario)
{
    bool only_slows_links = event->kind == FAULT_TRAFFIC ||
                            (event->kind == FAULT_DEGRADE && !features->degrades_to_zero);
    warn_if(event->at_s >= scenario->until_s, scenario, object,
            "has no effect: the run ends before it happens");
    bool slows_transfers = event->target.unit == UNIT_DCN && features->uses & USES_DCN;
    warn_if(only_slows_links && !(features->uses & USES_LINKS) && !slows_transfers, scenario,
            object, "has no effect: no job has a collective in its step");
    warn_if(event->target.unit == UNIT_DCN && !features->several_islands && !slows_transfers,
            scenario, object,
            "has no effect: only jobs of several slices, and switch fabrics, use the DCN");
    warn_if(event->kind == FAULT_POWER && !runs_own_scheduling(scenario) &&
                strcmp(scenario->scheduling.selection->name, "power_aware") != 0,
            scenario, object, "has no effect: only power_aware selection looks at power");
}

void warn_of_unused_settings(const struct field *root, struct scenario *scenario)
{
    /* Without jobs, a scenario serves `select`, and everything in it may matter. */
    if (scenario->sources.count == 0)
        return;
    struct features features = features_of(scenario);
    check_scheduler(field_key(root, "scheduler"), &features, scenario);
    struct field pods = field_key(root, "pod");
    for (int i = 0; i < scenario->pods.kind_count; i++) {
        struct field pod = json_is_array(pods.json) ? field_item(&pods, i) : pods;
        check_override(pod, &features, scenario);
        if (scenario->pods.kinds[i].model->had_jitter && features.several_islands &&
            features.uses & USES_TRAINING_PARAMETERS)
            scenario_warn(
                scenario, field_key(&pod, "device"),
                "has a dcn_jitter, which has no effect now; calibrate it again, or give it "
                "host_reduce_bandwidth");
    }
    warn_of_unused_fleet_settings(root, scenario);
    check_defaults(field_key(root, "defaults"), scenario);
    check_all_bytes(root, scenario);
    struct field jobs = field_key(root, "jobs");
    struct field events = field_key(root, "events");
    for (size_t i = 0; i < scenario->sources.count; i++)
        check_job(field_item(&jobs, i), &scenario->sources.items[i], &features, scenario);
    for (size_t i = 0; i < scenario->events.count && i < json_array_size(events.json); i++)
        check_event(field_item(&events, i), &scenario->events.items[i], &features, scenario);
}
