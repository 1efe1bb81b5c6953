#include "sim/hardware/target.h"

#include "support/names.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TARGET_BYTES = 100 };

static const char *const port_names[] = {"x", "y", "z", "switch", "dcn", NULL};

struct scanner {
    const struct pods *pods;
    const char *whole; /* as the user wrote it */
    const char *next;
    struct podsim_error *err;
};

static bool malformed(const struct scanner *scanner)
{
    return podsim_fail(scanner->err, PODSIM_INVALID,
                       "\"%s\" is not a target such as chip:17, chip:(1,2,3), host:0-7, link:17+x "
                       "or dcn",
                       sanitize(scanner->whole).text);
}

static bool skip(struct scanner *scanner, char wanted)
{
    bool found = *scanner->next == wanted;
    scanner->next += found;
    return found;
}

static bool scan_number(struct scanner *scanner, long long *out)
{
    if (!isdigit((unsigned char)*scanner->next))
        return malformed(scanner);
    char *end;
    *out = strtoll(scanner->next, &end, 10);
    scanner->next = end;
    return true;
}

static bool scan_coordinates(struct scanner *scanner, int *chip)
{
    const struct pod_kind *kind = scanner->pods->kinds;
    int at[PODSIM_AXES] = {0};
    int axes = 0;
    bool inside = true;
    do {
        long long value = 0;
        if (!scan_number(scanner, &value))
            return false;
        inside = inside && axes < PODSIM_AXES && value < kind->shape.size[axes];
        if (inside)
            at[axes] = (int)value;
        axes++;
    } while (skip(scanner, ','));
    if (!skip(scanner, ')'))
        return malformed(scanner);
    *chip = podsim_shape_index(&kind->shape, at);
    if (!inside || axes < kind->shape.axes || *chip >= kind->each[UNIT_CHIP])
        return podsim_fail(scanner->err, PODSIM_INVALID, "%s names no chip of a pod shaped %s",
                           sanitize(scanner->whole).text, show_shape(&kind->shape).text);
    return true;
}

static bool check_exists(const struct scanner *scanner, enum unit unit)
{
    if (scanner->pods->total[unit] > 0)
        return true;
    return podsim_fail(scanner->err, PODSIM_INVALID, "%s: %s", sanitize(scanner->whole).text,
                       unit == UNIT_OCS ? "only a pod of fabric ocs has optical switches"
                                        : "only a pod made of whole 4x4x4 cubes has cubes");
}

static bool scan_unit(struct scanner *scanner, enum unit unit, int *out)
{
    if (unit == UNIT_CHIP && skip(scanner, '('))
        return scan_coordinates(scanner, out);
    long long number = 0;
    if (!scan_number(scanner, &number) || !check_exists(scanner, unit))
        return false;
    if (number >= scanner->pods->total[unit])
        return podsim_fail(scanner->err, PODSIM_INVALID,
                           "there is no %s %lld; they are numbered 0 to %d", unit_names[unit],
                           number, scanner->pods->total[unit] - 1);
    *out = (int)number;
    return true;
}

static bool scan_range(struct scanner *scanner, enum unit unit, struct target *out)
{
    *out = (struct target){unit, .stride = 1};
    if (!scan_unit(scanner, unit, &out->first))
        return false;
    int last = out->first;
    if (scanner->next[0] == '-' && isdigit((unsigned char)scanner->next[1]) && skip(scanner, '-') &&
        !scan_unit(scanner, unit, &last))
        return false;
    out->count = last - out->first + 1;
    return out->count > 0 ||
           podsim_fail(scanner->err, PODSIM_INVALID, "%s: the lower number comes first",
                       sanitize(scanner->whole).text);
}

static bool no_such_link(const struct scanner *scanner, int chip)
{
    bool switched = pods_find(scanner->pods, UNIT_CHIP, chip).kind->fabric == FABRIC_SWITCH;
    return podsim_fail(
        scanner->err, PODSIM_INVALID, "there is no %s: %s", sanitize(scanner->whole).text,
        switched ? "on a switch, a chip has +switch to the rest of its host and +dcn "
                   "to other hosts"
                 : "the chip has no neighbour that way");
}

/* After the chips comes the port, as in +x. Only a single chip's link can be named from behind. */
static bool scan_links(struct scanner *scanner, struct target *out)
{
    struct target chips;
    if (!scan_range(scanner, UNIT_CHIP, &chips))
        return false;
    bool back = skip(scanner, '-');
    int port = back || skip(scanner, '+') ? find_name(port_names, scanner->next) : -1;
    if (port < 0 || (back && (port >= PODSIM_AXES || chips.count > 1)))
        return malformed(scanner);
    scanner->next += strlen(scanner->next);

    int chip = chips.first;
    if (back) {
        struct unit_location where = pods_find(scanner->pods, UNIT_CHIP, chip);
        int behind = podsim_topology_step(where.kind->wiring, where.number, port, -1);
        if (behind < 0)
            return no_such_link(scanner, chip);
        chip = where.first_chip + behind;
    }
    *out = (struct target){UNIT_LINK, podsim_link(chip, (enum podsim_port)port), PODSIM_PORTS,
                           chips.count};
    for (int i = 0; i < out->count; i++)
        if (pods_have_link(scanner->pods, target_unit(out, i)))
            return true;
    return no_such_link(scanner, chip);
}

/* Copies the text without its spaces, which must not join two numbers. */
static bool open_scanner(struct scanner *scanner, char packed[MAX_TARGET_BYTES])
{
    size_t length = 0;
    scanner->next = packed;
    for (const char *next = scanner->whole; *next; next++) {
        bool parts_digits = length > 0 && isdigit((unsigned char)packed[length - 1]) &&
                            next[-1] == ' ' && isdigit((unsigned char)*next);
        if (length == MAX_TARGET_BYTES - 1 || parts_digits)
            return malformed(scanner);
        if (*next != ' ')
            packed[length++] = *next;
    }
    packed[length] = '\0';
    return true;
}

bool target_parse(const struct pods *pods, const char *text, bool may_be_all, struct target *out,
                  struct podsim_error *err)
{
    char packed[MAX_TARGET_BYTES] = "";
    struct scanner scanner = {pods, text, NULL, err};
    if (!open_scanner(&scanner, packed))
        return false;
    char *colon = strchr(packed, ':');
    if (colon)
        *colon = '\0';
    else if (strpbrk(packed, "0123456789"))
        return malformed(&scanner);
    int unit;
    if (!choose_name(unit_names, packed, "kind of target", &unit, err))
        return false;
    if (!colon && (may_be_all || unit == UNIT_DCN)) {
        *out = (struct target){(enum unit)unit, 0, 1, pods->total[unit]};
        return check_exists(&scanner, out->unit);
    }
    if (!colon || unit == UNIT_DCN)
        return malformed(&scanner);
    scanner.next = colon + 1;
    bool scanned =
        unit == UNIT_LINK ? scan_links(&scanner, out) : scan_range(&scanner, (enum unit)unit, out);
    return scanned && (*scanner.next == '\0' || malformed(&scanner));
}

bool chip_parse(const struct pods *pods, const char *text, int *out, struct podsim_error *err)
{
    char packed[MAX_TARGET_BYTES] = "";
    struct scanner scanner = {pods, text, NULL, err};
    if (!open_scanner(&scanner, packed))
        return false;
    if (starts_with(packed, "chip:"))
        scanner.next += strlen("chip:");
    return scan_unit(&scanner, UNIT_CHIP, out) && (*scanner.next == '\0' || malformed(&scanner));
}

void target_chips(const struct pods *pods, const struct target *target, struct int_list *chips)
{
    chips->count = 0;
    for (int i = 0; is_made_of_chips(target->unit) && i < target->count; i++)
        pods_list_chips(pods, target->unit, target_unit(target, i), chips);
    sort_unique(chips);
}

void target_links(const struct pods *pods, const struct target *target, struct int_list *links)
{
    links->count = 0;
    for (int i = 0; i < target->count; i++)
        pods_list_links(pods, target->unit, target_unit(target, i), links);
    sort_unique(links);
}

struct short_text show_target(const struct target *target)
{
    if (target->unit == UNIT_DCN)
        return show_format("dcn");
    bool is_link = target->unit == UNIT_LINK;
    int last = target_unit(target, target->count - 1);
    struct short_text range = show_format("-%d", is_link ? podsim_link_chip(last) : last);
    return show_format("%s:%d%s%s%s", unit_names[target->unit],
                       is_link ? podsim_link_chip(target->first) : target->first,
                       target->count > 1 ? range.text : "", is_link ? "+" : "",
                       is_link ? port_names[podsim_link_port(target->first)] : "");
}
