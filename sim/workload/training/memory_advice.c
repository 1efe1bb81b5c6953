#include "sim/workload/training/memory_advice.h"

#include "models/slice_names.h"
#include "sim/workload/training/memory.h"
#include "support/limits.h"
#include "support/memory.h"

#include <math.h>
#include <stdio.h>

/* Infinite if the degrees do not suit the chips. */
static double bytes_needed(const struct training *training, const struct device_mesh *mesh)
{
    struct sharding sharding;
    return sharding_find(training, mesh, &sharding, NULL) ? memory_use_of(training, &sharding).total
                                                          : INFINITY;
}

/* Leaves the remat if it fits, or makes it the first named one that keeps less and does. */
static bool remat_to_fit(struct training *training, const struct device_mesh *mesh,
                         const struct device_model *device)
{
    for (int next = REMAT_MINIMAL; bytes_needed(training, mesh) > (double)device->hbm; next++) {
        if (next == NAMED_REMATS)
            return false;
        training->remat = named_remats[next];
    }
    return true;
}

/* Doubles the slice, or past the device's pod the slices, and gives the new chips to FSDP. */
static bool grow(struct training *training, struct device_mesh *mesh,
                 const struct device_model *device)
{
    struct sharding sharding;
    int before = device_mesh_chips(mesh);
    if (before > MAX_FLEET_CHIPS / 2 || !sharding_find(training, mesh, &sharding, NULL))
        return false;
    struct podsim_shape larger;
    if (slice_round_up(device, 2 * podsim_shape_volume(&mesh->shape), &device->pod,
                       device->fabric == FABRIC_OCS, &larger))
        mesh->shape = larger;
    else
        mesh->slices *= 2;
    for (int axis = 0; axis < PARALLELISM_AXES; axis++)
        training->degrees[axis] = resolved_degree(training, &sharding, axis);
    training->degrees[PARALLEL_FSDP] =
        device_mesh_chips(mesh) / (before / training->degrees[PARALLEL_FSDP]);
    return true;
}

/* More chips with the same remat are preferred, but not more slices. */
static bool find_larger(struct training *training, struct device_mesh *mesh,
                        const struct device_model *device)
{
    const struct training asked = *training;
    const struct device_mesh first = *mesh;
    while (grow(training, mesh, device) && mesh->slices == first.slices)
        if (bytes_needed(training, mesh) <= (double)device->hbm)
            return true;
    *training = asked;
    *mesh = first;
    while (grow(training, mesh, device)) {
        if (remat_to_fit(training, mesh, device))
            return true;
        training->remat = asked.remat;
    }
    return false;
}

static void name_larger(const struct training *asked, struct device_mesh mesh,
                        const struct device_model *device, FILE *text)
{
    struct training training = *asked;
    int slices = mesh.slices;
    if (!find_larger(&training, &mesh, device)) {
        fputs("no slice would fit it as it is sharded: try podsim step --search", text);
        return;
    }
    struct short_text name = slice_name(device, &mesh.shape);
    if (mesh.slices == 1)
        fprintf(text, "a slice of %s", show_shape(&mesh.shape).text);
    else
        fprintf(text, "%d slices of %s", mesh.slices, show_shape(&mesh.shape).text);
    fprintf(text, *name.text ? " (%s) would fit it" : "%s would fit it", name.text);
    if (asked->degrees[PARALLEL_FSDP] > 0 || mesh.slices > slices)
        fprintf(text, ", with fsdp %d", training.degrees[PARALLEL_FSDP]);
    if (remat_name(&training.remat) != remat_name(&asked->remat))
        fprintf(text, ", with remat %s", remat_name(&training.remat));
}

void explain_lack_of_memory(const struct training *training, const struct device_mesh *mesh,
                            const struct device_model *device, struct podsim_error *why)
{
    char advice[200] = "";
    FILE *text = checked(fmemopen(advice, sizeof advice - 1, "w"));
    name_larger(training, *mesh, device, text);
    struct training leaner = *training;
    if (remat_to_fit(&leaner, mesh, device))
        fprintf(text, "; on these chips, remat %s would", remat_name(&leaner.remat));
    fclose(text);
    double bytes = bytes_needed(training, mesh);
    podsim_fail(why, PODSIM_INSUFFICIENT_MEMORY,
                "memory: it needs %s (%.0f bytes) on each chip, and %s has %s; %s",
                show_quantity(bytes, QUANTITY_SIZE).text, bytes, device->name,
                show_quantity((double)device->hbm, QUANTITY_SIZE).text, advice);
}
