/* The table of a JSON object's keys. It is the list of those allowed, it checks and stores the
 * plain ones, and the scenario's JSON Schema is generated from it. */
#ifndef SUPPORT_KEYS_H
#define SUPPORT_KEYS_H

#include "support/field.h"

#include <stddef.h>

/* Each with the type that it is stored as. */
enum key_type {
    KEY_OWN,      /* whatever `read` stores; `schema` says what it may be */
    KEY_FLAG,     /* bool */
    KEY_INT,      /* int, from `min` to `max`, as are the next three */
    KEY_LONG,     /* long long, or a uint64_t; a `max` of 2^63 means the largest */
    KEY_COUNT,    /* a whole number in a double */
    KEY_NUMBER,   /* double */
    KEY_TIME,     /* double, up to the horizon */
    KEY_QUANTITY, /* double, of `unit`; from `min` to `max` if there is a `max` */
    KEY_BYTES,    /* uint64_t, likewise */
    KEY_SHAPE,    /* struct podsim_shape */
    KEY_TEXT,     /* const char *, borrowed from the JSON */
    KEY_NAME,     /* the same, of limited length */
    KEY_CHOICE,   /* an int or an enum */
    KEY_OBJECT,   /* the struct of `table` */
    KEY_LIKE,     /* as `like` says */
    KEY_LIST,  /* not stored: `min` to `max` items, each an object of `table` or as `like` says */
    KEY_GROUP, /* no key: the object also has those of `table` or `key_at`, which others store */
};

struct key_choice {
    const char *name;
    const char *help; /* or NULL */
};

struct key_spec {
    const char *name;
    const char *help;
    enum key_type type;
    enum quantity unit;
    size_t offset; /* KEY_AT sets both; without it, the key is left to the object's own reader */
    size_t size;
    double initial; /* of a number, flag or choice that is absent; at 0 the member is left alone */
    double min;
    double max;
    unsigned places; /* a bit for each in which it may stand; 0 for all */
    bool is_required;
    bool is_positive;    /* of a double that is given */
    const char *or_word; /* such as "auto", which is allowed too and stores nothing */
    bool (*read)(struct field field, void *out); /* in place of the type's; absent fields too */

    /* A choice has `names`, perhaps with `meanings`, or else `choice_at`. */
    const char *what;         /* as in choose_name */
    const char *const *names; /* of another type of key, they are examples */
    const char *const *meanings;
    struct key_choice (*choice_at)(size_t index); /* without a name past the last */

    const char *const *aliases; /* for an object whose own reader takes other spellings */
    const struct key_table *table;
    const struct key_spec *like; /* if that has a name, the schema defines it once */
    const struct key_spec *(*key_at)(size_t index); /* NULL past the last */

    /* For the schema alone. */
    const struct key_table *wrapper; /* an object that may hold it as its "value" */
    const char *also;                /* a SCHEMA list of what else it may be */
    const char *schema;              /* a SCHEMA object, laid over what the type gives */
};

enum rule_kind {
    /* These blame the object. */
    RULE_EXACTLY_ONE = 1,
    RULE_AT_MOST_ONE,
    RULE_AT_LEAST_ONE,
    /* These blame the first key. */
    RULE_EXCLUDES, /* it goes with none of the others */
    RULE_NEEDS,    /* it needs one of the others */
    RULE_ONLY_IF,  /* the second key's choice, by default its first, must be one that `holds` */
    RULE_REQUIRED, /* always; or if there is a second key, when it has a choice that `holds` */
};

struct key_rule {
    enum rule_kind kind;
    const char *const *keys;
    const char *message; /* a %s stands for the second key's choice */
    bool (*holds)(int choice);
    unsigned places;
};

struct key_table {
    const char *name; /* of its definition in the schema; NULL to write it where it is used */
    const struct key_spec *keys;
    const struct key_rule *rules; /* or NULL */
    const char *const *places;    /* by bit: the schema's names for what each place bars */
    bool is_merged; /* over inherited keys, so that as it is written it may lack required ones */
    const char *schema; /* as a key's */
};

#define KEY_ROWS(...) .keys = ((const struct key_spec[]){__VA_ARGS__, {0}})
#define KEY_RULES(...) .rules = ((const struct key_rule[]){__VA_ARGS__, {0}})
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define KEY_AT(owner, member)                                                                      \
    .offset = offsetof(owner, member), .size = sizeof(__typeof__(((owner *)0)->member))

/* JSON Schema, in which "@name" stands for a definition, and "?key" or "?key=text" for an object
 * that has such a key. A key's `table` and `like` are defined whatever its type. */
#define SCHEMA(...) #__VA_ARGS__

#define ANY_PLACE (~0U)

enum { MAX_KEYS = 128 };

struct key_list {
    const struct key_spec *items[MAX_KEYS];
    const char *names[MAX_KEYS + 1]; /* NULL-terminated */
    size_t count;
};

static inline bool is_in_place(unsigned places, unsigned place)
{
    return !places || places & place;
}

/* The keys that may stand in the place, with those of groups. */
void keys_list(const struct key_table *table, unsigned place, struct key_list *out);

/* NULL if the table, with its groups, has no such key. */
const struct key_spec *keys_find(const struct key_table *table, const char *name);

struct key_choice key_choice_at(const struct key_spec *key, size_t index);

/* Reads a value as the key's row says. Like the readers of field.h, it passes over an absent one.
 */
bool key_read(struct field field, const struct key_spec *key, void *out);

/* The same by the field's own key, for an object's own reader. */
bool keys_read_one(struct field field, const struct key_table *table, void *out);

/* Whether it is absent, or an object with no other keys. */
bool keys_check(struct field object, const struct key_table *table, unsigned place);
bool keys_check_rules(const struct field *object, const struct key_table *table, unsigned place);

/* Stores the keys that have a KEY_AT. A NULL `out` only checks the values that are there. */
bool keys_store(const struct field *object, const struct key_table *table, unsigned place,
                void *out);

/* All three. */
bool keys_read(struct field object, const struct key_table *table, unsigned place, void *out);

#endif
