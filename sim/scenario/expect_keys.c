#include "sim/scenario/expect_keys.h"

#include "support/metric.h"

// clang-format off
const struct key_table limit_keys = {"limits", KEY_ROWS(
    {"min", "The least that passes, in the metric's own unit.", .type = KEY_OWN},
    {"max", "The most that passes, in the metric's own unit.", .type = KEY_OWN},
    {"chance", "In a study: the share of replications that must be within the limits. Default: the "
     "mean must be.", KEY_QUANTITY, QUANTITY_FRACTION, .is_positive = true,
     .schema = SCHEMA({"exclusiveMinimum": 0})},
    {"worse_by", "In check: how much worse than its baseline the mean may be, as a share of that. "
     "Default: no more than luck.", .schema = SCHEMA("@share")},
    {"worse_by_abs", "The same in the metric's own unit. The larger allowance holds.",
     .type = KEY_OWN},
    {"better", "In check: which way is better; neither if any change is for the worse.", KEY_CHOICE,
     .what = "direction", .names = direction_names}),
    KEY_RULES({RULE_NEEDS, NAMES("chance", "min", "max"),
               .message = "needs a min or a max to meet"},
              {RULE_AT_LEAST_ONE, NAMES("min", "max", "worse_by", "worse_by_abs", "better"),
               .message = "needs min, max or both, or worse_by for a baseline"})};
// clang-format on
