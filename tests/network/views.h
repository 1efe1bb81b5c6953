/* Views with round numbers, and timing a collective on one. */
#ifndef TESTS_NETWORK_VIEWS_H
#define TESTS_NETWORK_VIEWS_H

#include "sim/network/comm_timer.h"

/* 1,000 bytes take as long as a hop. The network is ten times slower in both ways. */
#define RATE 1e9
#define HOP 1e-6

struct network_view mesh_view(int x, int y, int z);
struct network_view torus_view(int x, int y, int z);
struct network_view switch_view(int hosts, int chips_a_host);

void impair(struct network_view *view, int chip, enum podsim_port port, double share);

/* Of single bytes. `algorithm` is a name, or NULL to choose by cost. */
struct collective collective_of(enum podsim_operation operation, const char *algorithm,
                                uint64_t bytes);

/* All three use one timer, which lasts as long as the test's process. */
bool try_timing(const struct network_view *view, struct collective collective,
                struct timing_options options, struct collective_timing *out,
                struct podsim_error *err);
struct collective_timing timing_of(const struct network_view *view, struct collective collective,
                                   struct timing_options options);

/* Releases the view. */
double time_on(struct network_view view, struct collective collective);

#endif
