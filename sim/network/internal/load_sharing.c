#include "sim/network/internal/load_sharing.h"

#include "support/table.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

struct claim {
    int user;
    float share;
    float flows;
    int earlier; /* the claim before it on its resource, plus one, while they are being gathered */
};

struct load_sharing {
    LIST(struct claim) claims; /* bottleneck by bottleneck */
    struct int_list ends;      /* of each bottleneck's claims */
    struct table speeds;       /* by which users are active */
    bool *active;              /* room for that key */
};

void load_sharing_destroy(struct load_sharing *sharing)
{
    if (!sharing)
        return;
    free(sharing->claims.items);
    free(sharing->ends.items);
    free(sharing->active);
    table_release(&sharing->speeds, free);
    free(sharing);
}

/* Keeps a resource that different parties could overload, unless a like one is kept. */
static void consider(struct load_sharing *sharing, const struct load_user *users,
                     const struct claim *claims, int last, struct table *kept)
{
    double total = 0;
    uint64_t likeness = 0;
    for (int at = last; at; at = claims[at - 1].earlier) {
        const struct claim *claim = &claims[at - 1];
        total += claim->share;
        likeness = hash_mix(likeness + ((uint64_t)claim->user << 40) +
                            ((uint64_t)(claim->flows * 8 + 0.5F) << 12) +
                            (uint64_t)(claim->share * 256 + 0.5F));
    }
    bool has_rivals = false;
    for (int at = last; at; at = claims[at - 1].earlier)
        has_rivals |= users[claims[at - 1].user].party != users[claims[last - 1].user].party;
    void **like =
        total > FULL_LOAD && has_rivals ? table_place(kept, &likeness, sizeof likeness) : NULL;
    if (!like || *like)
        return;
    *like = sharing;
    for (int at = last; at; at = claims[at - 1].earlier) {
        size_t count = sharing->claims.count;
        size_t first = sharing->ends.count > 0 ? sharing->ends.items[sharing->ends.count - 1] : 0;
        if (count > first && sharing->claims.items[count - 1].user == claims[at - 1].user)
            sharing->claims.items[count - 1].share += claims[at - 1].share;
        else
            APPEND(sharing->claims, claims[at - 1]);
    }
    APPEND(sharing->ends, (int)sharing->claims.count);
}

struct load_sharing *load_sharing_create(const struct load_user *users, int count)
{
    size_t total = 0;
    int resources = 0;
    for (const struct load_user *user = users; user < users + count; user++) {
        total += user->loads.count;
        for (size_t i = 0; i < user->loads.count; i++)
            resources = MAX(resources, user->loads.items[i].resource + 1);
    }
    g_autofree struct claim *claims = allocate(total, sizeof *claims);
    g_autofree int *last_claims = allocate(resources, sizeof *last_claims);
    struct int_list shared = {0};
    for (int user = 0, made = 0; user < count; user++) {
        for (size_t i = 0; i < users[user].loads.count; i++) {
            const struct resource_load *load = &users[user].loads.items[i];
            int *last = &last_claims[load->resource];
            if (*last && !claims[*last - 1].earlier)
                APPEND(shared, load->resource);
            claims[made] = (struct claim){user, load->share, load->flows, *last};
            *last = ++made;
        }
    }
    struct load_sharing *sharing = allocate(1, sizeof *sharing);
    sharing->active = allocate(count, sizeof *sharing->active);
    struct table kept = {0};
    for (size_t i = 0; i < shared.count; i++)
        consider(sharing, users, claims, last_claims[shared.items[i]], &kept);
    table_release(&kept, NULL);
    free(shared.items);
    if (sharing->ends.count > 0)
        return sharing;
    load_sharing_destroy(sharing);
    return NULL;
}

/* Slows those that want more than the same bandwidth for each message would give them. */
static void relieve(const struct claim *first, const struct claim *end, double *speeds)
{
    double level = 0;
    for (double before = -1; level > before;) {
        double left = 1;
        double flows = 0;
        for (const struct claim *claim = first; claim < end; claim++) {
            double wanted = claim->share * speeds[claim->user];
            if (wanted <= level * claim->flows)
                left -= wanted;
            else
                flows += claim->flows;
        }
        before = level;
        level = flows > 0 ? fmax(level, left / flows) : level;
    }
    for (const struct claim *claim = first; claim < end; claim++)
        if (claim->share * speeds[claim->user] > level * claim->flows)
            speeds[claim->user] = level * claim->flows / claim->share;
}

/* The most overloaded goes first, since slowing its users may relieve others. */
static bool relieve_worst(const struct load_sharing *sharing, double *speeds)
{
    const struct claim *claims = sharing->claims.items;
    const struct claim *worst = NULL;
    const struct claim *worst_end = NULL;
    double most = FULL_LOAD;
    for (size_t i = 0, first = 0; i < sharing->ends.count; first = sharing->ends.items[i++]) {
        double total = 0;
        for (int at = (int)first; at < sharing->ends.items[i]; at++)
            total += claims[at].share * speeds[claims[at].user];
        if (total > most) {
            most = total;
            worst = claims + first;
            worst_end = claims + sharing->ends.items[i];
        }
    }
    if (worst)
        relieve(worst, worst_end, speeds);
    return worst;
}

const double *load_sharing_speeds(struct load_sharing *sharing, const double *left_s, int count)
{
    if (!sharing)
        return NULL;
    int users = 0;
    for (int i = 0; i < count; i++) {
        sharing->active[i] = left_s[i] > 0;
        users += sharing->active[i];
    }
    if (users < 2)
        return NULL;
    void **known = table_place(&sharing->speeds, sharing->active, count * sizeof *sharing->active);
    if (!*known) {
        double *speeds = *known = allocate(count, sizeof *speeds);
        for (int i = 0; i < count; i++)
            speeds[i] = sharing->active[i];
        while (relieve_worst(sharing, speeds))
            continue;
    }
    return *known;
}

double load_sharing_advance(struct load_sharing *sharing, double *left_s, int count, double most_s)
{
    const double *speeds = load_sharing_speeds(sharing, left_s, count);
    double elapsed_s = most_s;
    for (int i = 0; i < count; i++)
        if (left_s[i] > 0)
            elapsed_s = MIN(elapsed_s, left_s[i] / (speeds ? speeds[i] : 1));
    for (int i = 0; i < count; i++) {
        double speed = speeds ? speeds[i] : 1;
        bool goes_on = left_s[i] > 0 && left_s[i] / speed > elapsed_s;
        left_s[i] = goes_on ? MAX(0, left_s[i] - elapsed_s * speed) : 0;
    }
    return elapsed_s;
}
