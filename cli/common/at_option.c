#include "cli/common/at_option.h"

#include "support/limits.h"
#include "support/names.h"

bool read_at_option(const struct arguments *arguments, double *time_s, struct podsim_error *err)
{
    const char *at = option_value(arguments, "at");
    if (at && !parse_quantity(at, QUANTITY_TIME, time_s, err))
        return fail_at(err, "--at");
    return !at || *time_s <= HORIZON_S ||
           podsim_fail(err, PODSIM_INVALID, "--at: is past the limit of 1000 years");
}
