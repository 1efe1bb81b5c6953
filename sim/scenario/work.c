#include "sim/scenario/work.h"

#include "sim/scenario/language_model.h"
#include "sim/scenario/programs.h"
#include "sim/scenario/request.h"
#include "sim/scenario/request_trace.h"
#include "sim/workload/workload_types.h"

#include <glib.h>

static bool has_one_kind_of_work(const struct field *job, const struct workload_type *own)
{
    const struct key_spec *key;
    for (size_t i = 0; (key = workload_key_at(i)); i++)
        if (field_key(job, key->name).json && !keys_find(own->keys, key->name))
            return false;
    return true;
}

static bool refuse_work(const struct field *job)
{
    g_autoptr(GString) kinds = g_string_new(NULL);
    for (const struct workload_type *const *type = workload_types; *type; type++)
        g_string_append_printf(kinds, "%s%s", kinds->len ? "; " : "", (*type)->usage);
    return field_fail(*job, "a job's work is exactly one of: %s", kinds->str);
}

/* Bars the pods whose chips are too small. If that is all of them, the job will be rejected. */
static void keep_to_memory(struct scenario *scenario, struct job_template *job_template)
{
    const struct workload *workload = job_template->workload;
    const struct podsim_request *request = job_template->request;
    struct job_chips largest = {
        .mesh = device_mesh_of(request, request->chips)}; /* that is too small */
    if (job_template->min_slices > 0)
        largest.mesh.slices = job_template->min_slices;
    uint64_t too_small = 0;
    bool fits_any = false;
    for (int kind = 0; kind < scenario->pods.kind_count; kind++) {
        const struct job_chips chips = {scenario->pods.kinds[kind].model, largest.mesh};
        if (request->barred_kinds >> kind & 1)
            continue;
        if (workload->type->fits(workload->spec, &chips, NULL)) {
            fits_any = fits_any || !(request->barred_pools >> kind & 1);
            continue;
        }
        too_small |= (uint64_t)1 << kind;
        largest = largest.device && largest.device->hbm >= chips.device->hbm ? largest : chips;
    }
    job_template->request = request_barring(request, too_small, &scenario->requests);
    struct podsim_error why;
    if (too_small && !fits_any && !workload->type->fits(workload->spec, &largest, &why))
        job_template->rejection = duplicate_text(why.message);
}

bool read_work(const struct field *job, struct scenario *scenario,
               struct job_template *job_template)
{
    const struct workload_type *type = workload_type_of(job);
    if (!type || !has_one_kind_of_work(job, type))
        return refuse_work(job);
    if (!keys_check_rules(job, type->keys, ANY_PLACE))
        return false;
    struct workload *workload =
        duplicate(&(struct workload){type, .traits.state_bytes = NAN}, 1, sizeof *workload);
    APPEND(scenario->workloads, workload);
    job_template->workload = workload;
    const struct workload_input input = {job,
                                         job_template->request,
                                         job_template->min_slices,
                                         job_template->role,
                                         scenario->until_s,
                                         &scenario->pods,
                                         scenario,
                                         read_language_model,
                                         read_request_log,
                                         read_program,
                                         &scenario->shared_work};
    if (!type->read(&input, &workload->spec, &workload->traits))
        return false;

    if (type->fills_slice)
        job_template->unpadded_chips = 0;
    job_template->request =
        request_barring(job_template->request, workload->traits.barred_kinds, &scenario->requests);
    job_template->any_memory = job_template->request;
    if (type->fits && job_template->request->need != PODSIM_NEED_MEMORY)
        keep_to_memory(scenario, job_template);
    return true;
}
