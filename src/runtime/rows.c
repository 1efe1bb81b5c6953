/* all_to_all_v by rows: check, tell every rank what is coming, then move the data. */
#include "runtime/comm.h"

#include <inttypes.h>
#include <stdlib.h>

/* What each rank tells each other before the rows move. */
struct header {
    uint64_t rows;       /* for the reader */
    uint64_t total_rows; /* for all readers together */
    uint64_t row_length;
};

struct exchange {
    struct podsim_comm *comm;
    struct podsim_layout layout;
    const struct podsim_tensor *tensor;
    const uint64_t *send_counts;
    uint64_t row_length;
    uint64_t max_rows; /* that any rank sends */
    struct podsim_rows received;
};

static bool check_placement(const struct exchange *exchange, struct podsim_error *err)
{
    const struct podsim_tensor *tensor = exchange->tensor;
    int device = exchange->comm->options.device;
    if ((unsigned)tensor->type >= PODSIM_TYPES || tensor->type == PODSIM_F64)
        return podsim_fail(err, PODSIM_UNSUPPORTED_TYPE, "rows of type %s cannot be exchanged",
                           podsim_type_name(tensor->type));
    if (tensor->device != device)
        return podsim_fail(err, PODSIM_DEVICE_MISMATCH,
                           "the tensor is on device %d, but the communicator on device %d",
                           tensor->device, device);
    return true;
}

static bool check_counts(const struct exchange *exchange, int length, struct podsim_error *err)
{
    const struct podsim_tensor *tensor = exchange->tensor;
    if (tensor->axes < 1)
        return podsim_fail(err, PODSIM_INVALID_BUFFER, "the tensor has no axis of rows");
    if (length != exchange->comm->ranks)
        return podsim_fail(err, PODSIM_INVALID_BUFFER, "there are %d send counts for %d ranks",
                           length, exchange->comm->ranks);
    uint64_t sum = 0;
    for (int rank = 0; rank < length; rank++)
        if (__builtin_add_overflow(sum, exchange->send_counts[rank], &sum))
            return podsim_fail(err, PODSIM_INVALID_BUFFER, "the sum of the send counts overflows");
    if (sum != tensor->shape[0])
        return podsim_fail(err, PODSIM_INVALID_BUFFER,
                           "the send counts add up to %" PRIu64 " rows, but there are %" PRIu64,
                           sum, tensor->shape[0]);
    return true;
}

static bool measure_row(struct exchange *exchange, struct podsim_error *err)
{
    uint64_t length = 1;
    for (int axis = 1; axis < exchange->tensor->axes; axis++)
        if (__builtin_mul_overflow(length, exchange->tensor->shape[axis], &length))
            return podsim_fail(err, PODSIM_INVALID_BUFFER, "the size of a row overflows");
    if (length == 0)
        return podsim_fail(err, PODSIM_INVALID_BUFFER, "a row has no elements");
    exchange->row_length = length;
    return true;
}

static bool measure_rows(const struct exchange *exchange, uint64_t rows, int64_t *bytes,
                         struct podsim_error *err)
{
    uint64_t elements = 0;
    if (__builtin_mul_overflow(rows, exchange->row_length, &elements) ||
        __builtin_mul_overflow(elements, podsim_type_size(exchange->tensor->type), bytes))
        return podsim_fail(err, PODSIM_INVALID_BUFFER,
                           "%" PRIu64 " rows of %" PRIu64 " elements exceed 2^63 - 1 bytes", rows,
                           exchange->row_length);
    return true;
}

static bool check(struct exchange *exchange, int send_count_length, struct podsim_error *err)
{
    int64_t bytes = 0;
    return check_placement(exchange, err) && check_counts(exchange, send_count_length, err) &&
           measure_row(exchange, err) &&
           measure_rows(exchange, exchange->tensor->shape[0], &bytes, err);
}

static bool read_header(struct exchange *exchange, int source, const struct header *header,
                        struct podsim_error *err)
{
    struct podsim_rows *received = &exchange->received;
    if (header->row_length != exchange->row_length)
        return podsim_fail(err, PODSIM_MISMATCH,
                           "ranks disagree on the row size: rank %d has %" PRIu64
                           ", rank %d has %" PRIu64,
                           exchange->comm->rank, exchange->row_length, source, header->row_length);
    if (__builtin_add_overflow(received->count, header->rows, &received->count))
        return podsim_fail(err, PODSIM_INVALID_BUFFER, "the sum of the receive counts overflows");
    received->receive_counts[source] = header->rows;
    if (header->total_rows > exchange->max_rows)
        exchange->max_rows = header->total_rows;
    return true;
}

static bool exchange_headers(struct exchange *exchange, struct podsim_error *err)
{
    int ranks = exchange->comm->ranks;
    struct header *sent = calloc(2 * (size_t)ranks, sizeof *sent);
    exchange->received.receive_counts = calloc((size_t)ranks, sizeof(uint64_t));
    if (!sent || !exchange->received.receive_counts) {
        free(sent);
        return podsim_out_of_memory(err);
    }
    for (int rank = 0; rank < ranks; rank++)
        sent[rank] = (struct header){exchange->send_counts[rank], exchange->tensor->shape[0],
                                     exchange->row_length};

    struct header *arrived = sent + ranks;
    struct podsim_call call = {.operation = PODSIM_ALL_TO_ALL,
                               .type = PODSIM_I64,
                               .count = sizeof *sent / sizeof(uint64_t)};
    bool ok = podsim_comm_run(exchange->comm, NULL, &call, &exchange->layout, sent, arrived, err);
    for (int rank = 0; ok && rank < ranks; rank++)
        ok = read_header(exchange, rank, &arrived[rank], err);
    free(sent);
    return ok;
}

static bool make_room(struct exchange *exchange, struct podsim_error *err)
{
    int64_t bytes = 0;
    if (!measure_rows(exchange, exchange->received.count, &bytes, err))
        return false;
    if (bytes == 0)
        return true;
    exchange->received.data = malloc((size_t)bytes);
    return exchange->received.data || podsim_out_of_memory(err);
}

static uint64_t own_counts(const void *context, int from, int to)
{
    const struct exchange *exchange = context;
    if (from == exchange->comm->rank)
        return exchange->send_counts[to] * exchange->row_length;
    if (to == exchange->comm->rank)
        return exchange->received.receive_counts[from] * exchange->row_length;
    return 0;
}

/* No rank knows every count. All know the busiest sender's total, so all choose as if every rank
 * spread that much evenly. */
static uint64_t even_counts(const void *context, int from, int to)
{
    (void)from;
    (void)to;
    const struct exchange *exchange = context;
    return exchange->max_rows * exchange->row_length / (uint64_t)exchange->comm->ranks;
}

static bool move_rows(struct exchange *exchange, const struct podsim_algorithm *algorithm,
                      struct podsim_error *err)
{
    struct podsim_call call = {.operation = PODSIM_ALL_TO_ALL_V,
                               .type = exchange->tensor->type,
                               .counts = {even_counts, exchange}};
    if (!algorithm)
        algorithm = podsim_choose_algorithm(&call, &exchange->layout, err);
    call.counts.between = own_counts;
    return algorithm && podsim_comm_run(exchange->comm, algorithm, &call, &exchange->layout,
                                        exchange->tensor->data, exchange->received.data, err);
}

bool podsim_comm_exchange_rows(struct podsim_comm *comm, const struct podsim_algorithm *algorithm,
                               const struct podsim_layout *layout,
                               const struct podsim_tensor *tensor, const uint64_t *send_counts,
                               int send_count_length, struct podsim_rows *out,
                               struct podsim_error *err)
{
    struct exchange exchange = {.comm = comm,
                                .layout = podsim_comm_layout(comm, layout),
                                .tensor = tensor,
                                .send_counts = send_counts};
    struct podsim_error cause;
    if (check(&exchange, send_count_length, &cause) && exchange_headers(&exchange, &cause) &&
        make_room(&exchange, &cause) && move_rows(&exchange, algorithm, &cause)) {
        *out = exchange.received;
        return true;
    }
    podsim_rows_release(&exchange.received);
    return podsim_comm_fail(comm, &cause, err);
}

void podsim_rows_release(struct podsim_rows *rows)
{
    free(rows->data);
    free(rows->receive_counts);
    *rows = (struct podsim_rows){0};
}
