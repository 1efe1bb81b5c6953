/* Folding takes an algorithm at its word, so a false promise would give a wrong time in silence. */
#include "sim/network/internal/audit.h"

#include "collective/team.h"
#include "sim/network/internal/fold.h"
#include "support/table.h"

#include <math.h>

struct symmetry_check {
    struct audit audit;
    struct podsim_group team;
    struct podsim_topology_spec spec; /* of the team, for moving ranks */
    int ranks;
    enum podsim_symmetry symmetry;
    struct podsim_plan plan;
    struct podsim_error *err;
    bool failed;
};

static struct symmetry_check symmetry_check_for(struct audit audit, struct podsim_error *err)
{
    struct podsim_group team = podsim_team(audit.group, audit.call);
    int ranks = podsim_group_ranks(&team);
    enum podsim_symmetry symmetry = podsim_call_symmetry(audit.algorithm, audit.call);
    bool has_no_axes = team.island_starts && symmetry == PODSIM_SAME_ALONG_AXES;
    return (struct symmetry_check){
        audit,
        team,
        {team.shape, team.islands, ranks, .twisted = team.twisted},
        ranks,
        has_no_axes ? PODSIM_ASYMMETRIC : symmetry,
        .err = err,
    };
}

static bool refuse(struct symmetry_check *it, int rank, const char *flaw)
{
    const char *promise = it->audit.algorithm->symmetry == PODSIM_SAME_ALONG_RING ? "RING" : "AXES";
    if (!it->failed)
        podsim_fail(it->err, PODSIM_ILLEGAL_DECISION,
                    "%s promises PODSIM_SAME_ALONG_%s, but rank %d %s; fix its plans, or declare "
                    "PODSIM_ASYMMETRIC",
                    it->audit.algorithm->name, promise, rank, flaw);
    it->failed = true;
    return false;
}

static int peer_as_seen(struct symmetry_check *it, int rank, int peer)
{
    if (it->symmetry == PODSIM_ASYMMETRIC)
        return peer;
    if (it->symmetry == PODSIM_SAME_ALONG_AXES)
        return shifted_chip(&it->spec, peer, shift_reversed(shift_to(&it->spec, rank)));
    int ahead = podsim_ring_position(&it->team, peer) - podsim_ring_position(&it->team, rank);
    ahead = (ahead + it->ranks) % it->ranks;
    if (ahead != 1 && ahead != it->ranks - 1)
        refuse(it, rank, "talks to a rank that is not its neighbour on the ring");
    return ahead;
}

static uint64_t signature_at(struct symmetry_check *it, int rank)
{
    it->failed = it->failed || !audit_plan(&it->audit, rank, &it->plan, it->err);
    for (int i = 0; !it->failed && i < it->plan.count; i++)
        if (podsim_step_has_peer(&it->plan.steps[i]))
            it->plan.steps[i].peer = peer_as_seen(it, rank, it->plan.steps[i].peer);
    return it->failed ? 0 : plan_signature(&it->plan);
}

/* Every rank, or one drawn from each of as many ranges as can be afforded. */
static int stride_of(const struct symmetry_check *it)
{
    return (int)fmin(it->ranks,
                     1 + 2.0 * it->ranks * it->plan.count / (double)it->audit.most_steps);
}

static int drawn_from(const struct symmetry_check *it, int first, int stride)
{
    return (first + (int)(hash_mix((uint64_t)first) % (uint64_t)stride)) % it->ranks;
}

/* A perfect ring is played as a torus of one axis, and so must get the same plans there. */
static void check_unrolled(struct symmetry_check *it, uint64_t own)
{
    if (it->team.islands > 1 || it->team.switched || it->ranks < 3 ||
        !podsim_call_is_whole(it->audit.call))
        return;
    struct podsim_group ring = podsim_group_flat(it->ranks);
    ring.wrap[0] = true;
    struct audit audit = it->audit;
    audit.group = &ring;
    struct symmetry_check unrolled = symmetry_check_for(audit, NULL);
    if (signature_at(&unrolled, 0) != own)
        refuse(it, 0, "acts otherwise on a ring of one axis");
    podsim_plan_release(&unrolled.plan);
}

static void check_ring(struct symmetry_check *it, uint64_t own)
{
    for (int first = 0, stride = stride_of(it); first < it->ranks; first += stride) {
        int rank = drawn_from(it, first, stride);
        if (signature_at(it, rank) != own)
            refuse(it, rank, "differs from rank 0 in its peers, tags, sizes or waits");
    }
    check_unrolled(it, own);
}

/* The promise binds along a plain wrapped axis. Along any other, folding relies on it only if it
 * holds around rank 0. */
static void check_axis(struct symmetry_check *it, int axis, uint64_t own)
{
    static const char *const flaws[TEAM_AXES] = {
        "differs from the next along x in its peers, tags, sizes or waits",
        "differs from the next along y in its peers, tags, sizes or waits",
        "differs from the next along z in its peers, tags, sizes or waits",
        "differs from its like in the next slice or host in its peers, tags, sizes or waits",
    };
    bool is_islands = axis == PODSIM_AXES;
    if ((is_islands ? it->team.islands : it->team.shape.size[axis]) == 1)
        return;
    const struct shift step = {is_islands, {axis == 0, axis == 1, axis == 2}};
    bool binds = !is_islands && it->team.wrap[axis] && !it->team.twisted;
    if (!binds && (signature_at(it, shifted_chip(&it->spec, 0, step)) != own ||
                   signature_at(it, shifted_chip(&it->spec, 0, shift_reversed(step))) != own))
        return;
    for (int first = 0, stride = stride_of(it); first < it->ranks; first += stride) {
        int rank = drawn_from(it, first, stride);
        if (signature_at(it, rank) != signature_at(it, shifted_chip(&it->spec, rank, step)))
            refuse(it, rank, flaws[axis]);
    }
}

bool audit_promise(const struct audit *audit, struct podsim_error *err)
{
    struct symmetry_check it = symmetry_check_for(*audit, err);
    uint64_t own = signature_at(&it, 0);
    if (signature_at(&it, 0) != own && !it.failed)
        it.failed = !podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                                 "%s gives rank 0 another plan each time; it must keep no state",
                                 audit->algorithm->name);
    if (it.symmetry == PODSIM_SAME_ALONG_RING)
        check_ring(&it, own);
    for (int axis = 0; it.symmetry == PODSIM_SAME_ALONG_AXES && axis < TEAM_AXES; axis++)
        check_axis(&it, axis, own);
    podsim_plan_release(&it.plan);
    return !it.failed;
}
