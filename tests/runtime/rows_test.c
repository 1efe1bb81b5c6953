#include "ranks.h"
#include "suite.h"
#include "support/memory.h"

#include <stdlib.h>

enum { RANKS = 4, ROW = 6 };

#define TWO_TO(power) (UINT64_C(1) << (power))

struct traffic {
    uint64_t rows[RANKS][RANKS]; /* by source, then target */
    const struct podsim_algorithm *algorithm;
};

/* Different for every element of the whole exchange. */
static int64_t label(int source, int target, uint64_t index)
{
    return ((int64_t)index * RANKS + source) * RANKS + target;
}

static bool check_received(const struct traffic *traffic, int rank, const struct podsim_rows *rows,
                           struct podsim_error *err)
{
    const int64_t *next = rows->data;
    uint64_t total = 0;
    for (int source = 0; source < RANKS; source++) {
        uint64_t count = traffic->rows[source][rank];
        if (!EXPECT(rows->receive_counts[source] == count, err))
            return false;
        for (uint64_t i = 0; i < count * ROW; i++)
            if (!EXPECT(*next++ == label(source, rank, i), err))
                return false;
        total += count;
    }
    return EXPECT(rows->count == total, err);
}

static bool exchange(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    const struct traffic *traffic = context;
    int rank = podsim_comm_rank(comm);
    LIST(int64_t) values = {0};
    for (int target = 0; target < RANKS; target++)
        for (uint64_t i = 0; i < traffic->rows[rank][target] * ROW; i++)
            APPEND(values, label(rank, target, i));

    const uint64_t shape[] = {values.count / ROW, 2, ROW / 2};
    struct podsim_tensor tensor = {values.items, PODSIM_I64, .shape = shape, .axes = 3};
    struct podsim_rows rows = {0};
    bool right = podsim_comm_exchange_rows(comm, traffic->algorithm, NULL, &tensor,
                                           traffic->rows[rank], RANKS, &rows, err) &&
                 check_received(traffic, rank, &rows, err);
    podsim_rows_release(&rows);
    free(values.items);
    return right;
}

static void assert_exchanged(struct traffic traffic)
{
    assert_all_succeed(
        (struct rank_launcher){.ranks = RANKS, .work = exchange, .context = &traffic});
}

START_TEST(rows_arrive_by_source_and_in_order)
{
    struct traffic traffic = {.rows = {{1, 2, 0, 3}, {0, 0, 0, 0}, {4, 1, 0, 1}, {2, 0, 0, 5}}};
    for (size_t i = 0; podsim_algorithm_at(i); i++) {
        traffic.algorithm = podsim_algorithm_at(i);
        if (traffic.algorithm->operations & 1U << PODSIM_ALL_TO_ALL_V)
            assert_exchanged(traffic);
    }
}
END_TEST

START_TEST(ranks_choose_alike_however_their_inputs_differ)
{
    assert_exchanged((struct traffic){.rows = {{0, 1}, {0}, {20000, 0, 1, 30000}, {1}}});
}
END_TEST

START_TEST(no_rows_at_all_is_an_exchange_too)
{
    assert_exchanged((struct traffic){0});
}
END_TEST

/* What rank 1 offers, of two ranks. Rank 0 offers a valid tensor with rows of one byte. */
struct offer {
    enum podsim_type type;
    int device;
    int axes;
    uint64_t shape[3];
    int count_length;
    uint64_t counts[2];
};

static bool send_offer(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    static const struct offer ok = {PODSIM_U8, 0, 1, {2}, 2, {0, 2}};
    static const int64_t data[8];
    const struct offer *own = podsim_comm_rank(comm) == 1 ? context : &ok;
    struct podsim_tensor tensor = {data, own->type, own->device, own->shape, own->axes};
    struct podsim_rows rows = {0};
    bool exchanged = podsim_comm_exchange_rows(comm, NULL, NULL, &tensor, own->counts,
                                               own->count_length, &rows, err);
    podsim_rows_release(&rows);
    return exchanged;
}

static void assert_refused(struct offer offer, enum podsim_status status, const char *text)
{
    assert_all_fail((struct rank_launcher){.ranks = 2, .work = send_offer, .context = &offer},
                    status, text);
}

/* The offer starts with every fault, and loses one at a time. */
START_TEST(checks_come_in_order_and_fail_every_rank)
{
    struct offer offer = {PODSIM_F64, 7, 0, {2, TWO_TO(40), TWO_TO(40)}, 1, {UINT64_MAX, 3}};
    assert_refused(offer, PODSIM_UNSUPPORTED_TYPE, "type f64");
    offer.type = PODSIM_I32;
    assert_refused(offer, PODSIM_DEVICE_MISMATCH, "on device 7");
    offer.device = 0;
    assert_refused(offer, PODSIM_INVALID_BUFFER, "no axis of rows");
    offer.axes = 3;
    assert_refused(offer, PODSIM_INVALID_BUFFER, "1 send counts for 2 ranks");
    offer.count_length = 2;
    assert_refused(offer, PODSIM_INVALID_BUFFER, "the sum of the send counts overflows");
    offer.counts[0] = 1;
    assert_refused(offer, PODSIM_INVALID_BUFFER, "add up to 4 rows, but there are 2");
    offer.counts[1] = 1;
    assert_refused(offer, PODSIM_INVALID_BUFFER, "the size of a row overflows");
    offer.shape[2] = 0;
    assert_refused(offer, PODSIM_INVALID_BUFFER, "a row has no elements");
    offer.shape[2] = TWO_TO(23); /* 2^64 elements */
    assert_refused(offer, PODSIM_INVALID_BUFFER, "exceed 2^63 - 1 bytes");
    offer.shape[2] = TWO_TO(20); /* 2^63 bytes */
    assert_refused(offer, PODSIM_INVALID_BUFFER, "exceed 2^63 - 1 bytes");
}
END_TEST

START_TEST(more_rows_than_a_rank_could_hold_are_refused)
{
    /* Rank 1 may send this much, but not also take the two rows of rank 0. */
    assert_refused((struct offer){PODSIM_U8, 0, 1, {INT64_MAX}, 2, {0, INT64_MAX}},
                   PODSIM_INVALID_BUFFER, "9223372036854775809 rows");
}
END_TEST

START_TEST(ranks_must_agree_on_row_size_and_type)
{
    assert_refused((struct offer){PODSIM_U8, 0, 2, {2, 2}, 2, {1, 1}}, PODSIM_MISMATCH,
                   "disagree on the row size");
    assert_refused((struct offer){PODSIM_I32, 0, 1, {2}, 2, {1, 1}}, PODSIM_MISMATCH,
                   "disagree on the type");
}
END_TEST

SUITE(rows_arrive_by_source_and_in_order, ranks_choose_alike_however_their_inputs_differ,
      no_rows_at_all_is_an_exchange_too, checks_come_in_order_and_fail_every_rank,
      more_rows_than_a_rank_could_hold_are_refused, ranks_must_agree_on_row_size_and_type)
