#include "sim/train/remedy.h"

#include "models/slices.h"
#include "sim/scenario/limits.h"
#include "sim/train/memory.h"
#include "support/memory.h"

#include <math.h>
#include <stdio.h>

/* Infinite if the degrees do not suit the chips. */
static double bytes_needed(const struct training *training, const struct allotment *allotment)
{
    struct sharding sharding;
    return sharding_find(training, allotment, &sharding, NULL)
               ? memory_use_of(training, &sharding).total
               : INFINITY;
}

/* Makes the remat the least that fits, if any does. */
static bool remat_to_fit(struct training *training, const struct allotment *allotment,
                         const struct model *device)
{
    for (; training->remat < REMATS; training->remat++)
        if (bytes_needed(training, allotment) <= (double)device->hbm)
            return true;
    return false;
}

/* Doubles the slice, or past the device's pod the slices, and gives the new chips to FSDP. */
static bool grow(struct training *training, struct allotment *allotment, const struct model *device)
{
    struct sharding sharding;
    int before = allotted_chips(allotment);
    if (before > MAX_FLEET_CHIPS / 2 || !sharding_find(training, allotment, &sharding, NULL))
        return false;
    struct podsim_shape larger;
    if (slice_round_up(device, 2 * podsim_shape_volume(&allotment->shape), &device->pod,
                       device->fabric == FABRIC_OCS, &larger))
        allotment->shape = larger;
    else
        allotment->slices *= 2;
    for (int way = 0; way < WAYS; way++)
        training->degrees[way] = sharding.degrees[way];
    training->degrees[BY_FSDP] = allotted_chips(allotment) / (before / sharding.degrees[BY_FSDP]);
    return true;
}

/* More chips with the same remat are preferred, but not more slices. */
static bool find_larger(struct training *training, struct allotment *allotment,
                        const struct model *device)
{
    const struct training asked = *training;
    const struct allotment first = *allotment;
    while (grow(training, allotment, device) && allotment->slices == first.slices)
        if (bytes_needed(training, allotment) <= (double)device->hbm)
            return true;
    *training = asked;
    *allotment = first;
    while (grow(training, allotment, device)) {
        if (remat_to_fit(training, allotment, device))
            return true;
        training->remat = asked.remat;
    }
    return false;
}

static void name_larger(const struct training *asked, struct allotment allotment,
                        const struct model *device, FILE *text)
{
    struct training training = *asked;
    int slices = allotment.slices;
    if (!find_larger(&training, &allotment, device)) {
        fputs("no slice would fit it as it is sharded: try podsim step --search", text);
        return;
    }
    struct shown name = slice_name(device, &allotment.shape);
    if (allotment.slices == 1)
        fprintf(text, "a slice of %s", show_shape(&allotment.shape).text);
    else
        fprintf(text, "%d slices of %s", allotment.slices, show_shape(&allotment.shape).text);
    fprintf(text, *name.text ? " (%s) would fit it" : "%s would fit it", name.text);
    if (asked->degrees[BY_FSDP] > 0 || allotment.slices > slices)
        fprintf(text, ", with fsdp %d", training.degrees[BY_FSDP]);
    if (training.remat != asked->remat)
        fprintf(text, ", with remat %s", remat_names[training.remat]);
}

void explain_lack_of_memory(const struct training *training, const struct allotment *allotment,
                            const struct model *device, struct podsim_error *why)
{
    char remedies[200] = "";
    FILE *text = checked(fmemopen(remedies, sizeof remedies - 1, "w"));
    name_larger(training, *allotment, device, text);
    struct training thriftier = *training;
    if (remat_to_fit(&thriftier, allotment, device))
        fprintf(text, "; on these chips, remat %s would", remat_names[thriftier.remat]);
    fclose(text);
    double bytes = bytes_needed(training, allotment);
    podsim_fail(why, PODSIM_INSUFFICIENT_MEMORY,
                "memory: it needs %s (%.0f bytes) on each chip, and %s has %s; %s",
                show_quantity(bytes, QUANTITY_SIZE).text, bytes, device->name,
                show_quantity((double)device->hbm, QUANTITY_SIZE).text, remedies);
}
