/* One run's conversation with a policy's command. */
#ifndef SIM_PLUGIN_DIALOGUE_H
#define SIM_PLUGIN_DIALOGUE_H

#include "queue/scheduler.h"
#include "sim/plugin/child.h"
#include "support/field.h"
#include "support/memory.h"
#include "support/table.h"

#include <stdio.h>

enum { PROTOCOL = 1 };

/* Text that is built up, used and begun again. It must not move. */
struct draft {
    FILE *stream;
    char *text;
    size_t size;
};

struct dialogue {
    const char *command;
    struct child *child;                  /* NULL once it has failed */
    LIST(const struct podsim_job *) jobs; /* by arrival; NULL once finished */
    struct table requests;                /* to their numbers */
    struct draft line;
    struct draft changes; /* not yet told; each has a comma before it */
    uint64_t usable_changes;
    uint64_t **usable; /* by pod, as last told */
};

/* news.c: what podsim says. */
void news_open(struct dialogue *dialogue, const struct podsim_space *space);
void news_close(struct dialogue *dialogue, const struct podsim_space *space);
void news_of_job(struct dialogue *dialogue, const struct podsim_scheduler *scheduler,
                 const struct podsim_job *job, enum podsim_change change);
void news_of_chips(struct dialogue *dialogue, const struct podsim_space *space);

/* Writes `, "KEY": [...]`. */
void write_numbers(const char *key, const int *numbers, size_t count, FILE *stream);

bool send_hello(struct dialogue *dialogue, const struct podsim_scheduler *scheduler,
                struct podsim_error *err);

/* Ends the object that has been begun in `line` with the news, and sends it. */
bool send_with_news(struct dialogue *dialogue, const struct podsim_space *space,
                    struct podsim_error *err);

/* orders.c: what the command says. Adds the members of its answer to `line`, or sets `is_done`. */
bool obey(struct dialogue *dialogue, struct podsim_scheduler *scheduler, const struct field *order,
          bool *is_done);

bool read_job(const struct dialogue *dialogue, struct field field, const struct podsim_job **out);

/* An allocation of chips that the command has listed. They are not yet checked. */
bool allocate_chips(const struct podsim_space *space, const struct podsim_request *request,
                    const struct int_list *chips, struct podsim_allocation *out,
                    struct podsim_error *err);

/* what_if.c: where the job would go, given what the order supposes, and on exactly `chips` unless
 * that is NULL. Leaves `out` empty if nowhere. */
bool suppose(const struct dialogue *dialogue, const struct podsim_scheduler *scheduler,
             const struct field *order, const struct podsim_job *job, const struct int_list *chips,
             struct podsim_allocation *out);

#endif
