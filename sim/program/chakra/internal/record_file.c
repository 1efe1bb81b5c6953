#include "sim/program/chakra/internal/record_file.h"

#include "support/memory.h"
#include "support/quantity.h"
#include "support/sanitize.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MAX_RECORD_BYTES = 16 << 20 };
static const double max_trace_bytes = 0x1p32; /* unpacked */

struct record_file {
    const char *path;
    gzFile stream;
    long number; /* of the record, from 1 */
    long offset; /* of its start */
    LIST(uint8_t) bytes;
    struct podsim_error *err;
};

static bool fail(const struct record_file *file, const char *problem)
{
    return podsim_fail(file->err, PODSIM_INVALID, "%s: record %ld, at byte %ld: %s",
                       sanitize_path(file->path).text, file->number, file->offset, problem);
}

static int status_of(const struct record_file *file)
{
    int status = Z_OK;
    gzerror(file->stream, &status);
    return status;
}

static bool fail_to_read(const struct record_file *file)
{
    int status = status_of(file);
    return fail(file, status == Z_ERRNO        ? strerror(errno)
                      : status == Z_DATA_ERROR ? "its gzip data are damaged"
                                               : "the file is cut short");
}

/* At the end of the file, it succeeds with `has_ended`. */
static bool next_record(struct record_file *file, bool *has_ended)
{
    file->number++;
    file->offset = gztell(file->stream);
    uint64_t length = 0;
    int byte = 0x80;
    for (int shift = 0; byte & 0x80 && shift < 35; shift += 7) {
        byte = gzgetc(file->stream);
        *has_ended = byte < 0 && shift == 0 && status_of(file) == Z_OK;
        if (byte < 0)
            return *has_ended || fail_to_read(file);
        length |= (uint64_t)(byte & 0x7f) << shift;
    }
    if (byte & 0x80 || length > MAX_RECORD_BYTES)
        return fail(file, "it is past the limit of 16 MiB, or this is no Chakra trace");
    file->bytes.items = reserve(file->bytes.items, &file->bytes.capacity, length + 1, 1);
    file->bytes.count = length;
    return gzread(file->stream, file->bytes.items, (unsigned)length) == (int)length ||
           fail_to_read(file);
}

static bool read_header(struct record_file *file)
{
    bool has_ended = false;
    if (!next_record(file, &has_ended))
        return false;
    if (has_ended)
        return fail(file, "the file is empty");
    Chakra__Header *header = chakra__header__unpack(NULL, file->bytes.count, file->bytes.items);
    chakra__header__free_unpacked(header, NULL);
    return header || fail(file, "it is not the metadata with which a Chakra trace begins");
}

static bool read_nodes(struct record_file *file, node_reader *read_node, void *context,
                       double *bytes_read)
{
    for (bool has_ended = false; next_record(file, &has_ended);) {
        if (has_ended)
            return true;
        *bytes_read += (double)file->bytes.count;
        if (*bytes_read > max_trace_bytes)
            return fail(file, "the trace is past the limit of 4 GiB, unpacked");
        Chakra__Node *node = chakra__node__unpack(NULL, file->bytes.count, file->bytes.items);
        bool read = node ? read_node(context, node) : fail(file, "it is not a Chakra node");
        chakra__node__free_unpacked(node, NULL);
        if (!read)
            return false;
    }
    return false;
}

bool read_records(const char *path, node_reader *read_node, void *context, double *bytes_read,
                  struct podsim_error *err)
{
    struct record_file file = {path, gzopen(path, "rbe"), .err = err};
    if (!file.stream)
        return podsim_fail(err, PODSIM_INVALID, "%s: %s", sanitize_path(path).text,
                           strerror(errno));
    bool read = read_header(&file) && read_nodes(&file, read_node, context, bytes_read);
    gzclose(file.stream);
    free(file.bytes.items);
    return read;
}
