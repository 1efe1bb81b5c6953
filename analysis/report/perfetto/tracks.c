#include "analysis/report/perfetto/tracks.h"

#include "support/document.h"

#include <math.h>
#include <string.h>

enum { TRACE_FORMAT = 1 };

static const char opening[] = "{\"traceEvents\":[\n"
                              "{\"ph\":\"M\",\"pid\":1,\"cat\":\"podsim\",";

static void finish_naming(const char *what, const char *name, FILE *stream)
{
    fprintf(stream, "\"name\":\"%s_name\",\"args\":{\"name\":", what);
    document_write_text(name, stream);
    fputs("}}", stream);
}

void perfetto_begin(const char *group, FILE *stream)
{
    fputs(opening, stream);
    finish_naming("process", group, stream);
}

bool perfetto_is_ours(const char *path)
{
    char start[sizeof opening] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return length > 0 && strcmp(start, opening) == 0;
}

void perfetto_name_group(int group, const char *name, FILE *stream)
{
    fprintf(stream, ",\n{\"ph\":\"M\",\"pid\":%d,", group);
    finish_naming("process", name, stream);
}

static void begin_event(char phase, struct track track, FILE *stream)
{
    fprintf(stream, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,", phase, track.group, track.row);
}

void perfetto_name_row(struct track track, const char *name, long order, FILE *stream)
{
    begin_event('M', track, stream);
    finish_naming("thread", name, stream);
    begin_event('M', track, stream);
    fprintf(stream, "\"name\":\"thread_sort_index\",\"args\":{\"sort_index\":%ld}}", order);
}

/* To the nanosecond. Perfetto multiplies by 1,000 and drops the fraction, so a time that would then
 * fall short, and overlap the slice before it, is written slightly later. */
static void write_time(const char *key, double time_us, FILE *stream)
{
    double time_ns = round(time_us * 1e3);
    bool falls_short = time_ns / 1e3 * 1e3 < time_ns;
    if (time_us == floor(time_us))
        fprintf(stream, "\"%s\":%lld,", key, (long long)time_us);
    else
        fprintf(stream, "\"%s\":%.3f%s,", key, time_us, falls_short ? "01" : "");
}

static void finish_event(const struct slice_event *slice, FILE *stream)
{
    fprintf(stream, "\"cat\":\"%s\",\"name\":", slice->category);
    document_write_text(slice->name, stream);
    if (slice->args)
        fprintf(stream, ",\"args\":{%s}", slice->args);
    fputc('}', stream);
}

void perfetto_slice(const struct slice_event *slice, FILE *stream)
{
    begin_event('X', slice->track, stream);
    write_time("ts", slice->from_us, stream);
    write_time("dur", slice->to_us - slice->from_us, stream);
    finish_event(slice, stream);
}

void perfetto_instant(const struct slice_event *slice, FILE *stream)
{
    begin_event('i', slice->track, stream);
    write_time("ts", slice->from_us, stream);
    fputs("\"s\":\"t\",", stream);
    finish_event(slice, stream);
}

void perfetto_counter(int group, const char *name, double time_us, int value, FILE *stream)
{
    begin_event('C', (struct track){group, 0}, stream);
    write_time("ts", time_us, stream);
    fprintf(stream, "\"name\":\"%s\",\"args\":{\"count\":%d}}", name, value);
}

void perfetto_end(json_t *about, const char *time_unit, FILE *stream)
{
    json_auto_t *whole =
        checked(json_pack("{s:i, s:s}", "format", TRACE_FORMAT, "version", PODSIM_VERSION));
    json_object_update_new(whole, about);
    fprintf(stream, "\n],\n\"displayTimeUnit\":\"%s\",\n\"otherData\":", time_unit);
    document_write(whole, stream);
    fputs("}\n", stream);
}

char *perfetto_text_arg(const char *key, const char *text)
{
    char *arg = NULL;
    size_t size = 0;
    FILE *stream = checked(open_memstream(&arg, &size));
    fprintf(stream, "\"%s\":", key);
    document_write_text(text, stream);
    fclose(stream);
    return checked(arg);
}

static bool frees_sooner(const struct lane *a, const struct lane *b)
{
    return a->free_us < b->free_us || (a->free_us == b->free_us && a->row < b->row);
}

int lanes_take(struct lanes *lanes, double from_us, double to_us, int new_row)
{
    bool reuses = lanes->count > 0 && lanes->items[0].free_us <= from_us;
    const struct lane lane = {to_us, reuses ? lanes->items[0].row : new_row};
    size_t at = reuses ? 0 : lanes->count;
    if (!reuses)
        APPEND(*lanes, lane);
    struct lane *heap = lanes->items;
    for (; at > 0 && frees_sooner(&lane, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    for (size_t child = 2 * at + 1; child < lanes->count; at = child, child = 2 * at + 1) {
        child += child + 1 < lanes->count && frees_sooner(&heap[child + 1], &heap[child]);
        if (!frees_sooner(&heap[child], &lane))
            break;
        heap[at] = heap[child];
    }
    heap[at] = lane;
    return lane.row;
}
