/* Messages on a TCP stream. Each is one or more frames: a header, then `length` bytes. Numbers are
 * little-endian. */
#ifndef PODSIM_RUNTIME_FRAME_H
#define PODSIM_RUNTIME_FRAME_H

#include "runtime/message.h"

enum {
    PODSIM_WIRE_MAGIC = 0x31646f70, /* "pod1": a new format takes a new digit */
    /* Also the most that a header can make its reader allocate. */
    PODSIM_MAX_FRAME_BYTES = 16 << 20,
};

/* The first thing on a connection, from the rank that made it. */
struct podsim_handshake {
    uint32_t magic;
    int32_t rank;
    int32_t ranks;
    int32_t destination;
};

struct podsim_frame {
    uint32_t magic;
    uint8_t kind;
    uint8_t type;
    uint16_t more; /* 1 if the message goes on in the next frame */
    int32_t lane;
    int32_t round;
    uint64_t topic;
    uint64_t length;
};

/* On failure errno says why, and the stream is of no more use. */
bool podsim_frames_write(int socket, const struct podsim_envelope *envelope, const char *bytes,
                         size_t size, double timeout_s);

/* Gathers one peer's messages as their bytes come. Start with only `peer` set, and free `message`
 * at the end. */
struct podsim_reassembly {
    int peer;
    struct podsim_frame frame;
    size_t filled; /* of the frame, its header included */
    struct podsim_message *message;
};

/* Reads what the socket has, without waiting, up to the end of a frame. Stores a message in `whole`
 * if that completes one, and otherwise NULL. Fails if the stream ends or makes no sense. */
bool podsim_frames_read(int socket, struct podsim_reassembly *reassembly,
                        struct podsim_message **whole, struct podsim_error *err);

#endif
