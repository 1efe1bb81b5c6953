#include "runtime/frame.h"

#include "runtime/socket.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>

_Static_assert(sizeof(struct podsim_frame) == 32, "a header has no padding");

bool podsim_frames_write(int socket, const struct podsim_envelope *envelope, const char *bytes,
                         size_t size, double timeout_s)
{
    struct podsim_frame frame = {
        .magic = PODSIM_WIRE_MAGIC,
        .kind = (uint8_t)envelope->kind,
        .type = (uint8_t)envelope->type,
        .lane = envelope->tag.lane,
        .round = envelope->tag.round,
        .topic = envelope->topic,
    };
    size_t done = 0;
    do {
        frame.more = size - done > PODSIM_MAX_FRAME_BYTES;
        frame.length = frame.more ? PODSIM_MAX_FRAME_BYTES : size - done;
        if (!podsim_socket_write(socket, &frame, sizeof frame, bytes + done, frame.length,
                                 timeout_s))
            return false;
        done += frame.length;
    } while (frame.more);
    return true;
}

static bool check_header(const struct podsim_frame *frame, int peer, struct podsim_error *err)
{
    if (frame->magic != PODSIM_WIRE_MAGIC || frame->kind >= PODSIM_MESSAGE_KINDS || frame->more > 1)
        return podsim_fail(err, PODSIM_MISMATCH, "rank %d sent something that is not a frame",
                           peer);
    if (frame->length > PODSIM_MAX_FRAME_BYTES)
        return podsim_fail(err, PODSIM_MISMATCH,
                           "rank %d sent a frame of %" PRIu64 " bytes, but the limit is %d", peer,
                           frame->length, PODSIM_MAX_FRAME_BYTES);
    return true;
}

/* Makes room at the end of the message for the frame whose header has just come. */
static bool extend_message(struct podsim_reassembly *reassembly, struct podsim_error *err)
{
    const struct podsim_frame *frame = &reassembly->frame;
    size_t size = (reassembly->message ? reassembly->message->size : 0) + frame->length;
    struct podsim_message *message = realloc(reassembly->message, sizeof *message + size);
    if (!message)
        return podsim_out_of_memory(err);
    message->size = size;
    message->envelope = (struct podsim_envelope){
        .kind = frame->kind,
        .source = reassembly->peer,
        .topic = frame->topic,
        .tag = {frame->lane, frame->round},
        .type = frame->type,
    };
    reassembly->message = message;
    return true;
}

static bool fill(int socket, struct podsim_reassembly *reassembly, void *place, size_t size,
                 struct podsim_error *err)
{
    if (size == 0)
        return true;
    ssize_t count = recv(socket, place, size, 0);
    if (count > 0)
        reassembly->filled += (size_t)count;
    else if (count == 0 || !podsim_socket_would_wait())
        return podsim_fail(err, PODSIM_REMOTE_ABORT, "rank %d died or lost its connection",
                           reassembly->peer);
    return true;
}

bool podsim_frames_read(int socket, struct podsim_reassembly *reassembly,
                        struct podsim_message **whole, struct podsim_error *err)
{
    struct podsim_frame *frame = &reassembly->frame;
    *whole = NULL;
    if (reassembly->filled < sizeof *frame) {
        if (!fill(socket, reassembly, (char *)frame + reassembly->filled,
                  sizeof *frame - reassembly->filled, err))
            return false;
        if (reassembly->filled < sizeof *frame)
            return true;
        if (!check_header(frame, reassembly->peer, err) || !extend_message(reassembly, err))
            return false;
    }

    struct podsim_message *message = reassembly->message;
    size_t end = sizeof *frame + frame->length;
    size_t missing = end - reassembly->filled;
    if (!fill(socket, reassembly, message->bytes + message->size - missing, missing, err))
        return false;
    if (reassembly->filled < end)
        return true;
    reassembly->filled = 0;
    if (!frame->more) {
        *whole = message;
        reassembly->message = NULL;
    }
    return true;
}
