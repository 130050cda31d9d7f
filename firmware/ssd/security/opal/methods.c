#include "firmware/ssd/security/opal/methods.h"

#include "firmware/ssd/security/opal/locking.h"

/* The names of optional arguments. */
enum { SET_VALUES = 1, GET_FIRST_COLUMN = 3, GET_LAST_COLUMN = 4, REVERT_KEEPS_KEY = 0x060000 };
enum { MANUFACTURED_INACTIVE = 8, MANUFACTURED = 9 };
enum { LAST_COLUMN = OPAL_WRITE_LOCKED };

/* NULL if the cell is none of the flags. */
static bool* flag_at(struct locking_flags* flags, uint64_t object, uint64_t column) {
    bool* const range[LAST_COLUMN + 1] = {[OPAL_READ_LOCK_ENABLED] = &flags->read_lock_enabled,
                                          [OPAL_WRITE_LOCK_ENABLED] = &flags->write_lock_enabled,
                                          [OPAL_READ_LOCKED] = &flags->read_locked,
                                          [OPAL_WRITE_LOCKED] = &flags->write_locked};
    bool* const mbr[LAST_COLUMN + 1] = {[OPAL_MBR_ENABLE] = &flags->mbr_enabled, [OPAL_MBR_DONE] = &flags->mbr_done};
    if (column > LAST_COLUMN)
        return NULL;
    return object == OPAL_GLOBAL_RANGE ? range[column] : object == OPAL_MBR_CONTROL ? mbr[column] : NULL;
}

/* False if there is no such cell. */
static bool put_cell(struct writer* results, uint64_t object, uint64_t column) {
    struct locking_flags flags = locking_flags();
    const bool* flag = flag_at(&flags, object, column);
    if (flag)
        put_number(results, *flag);
    else if (object == OPAL_PIN_OF_MSID && column == OPAL_PIN)
        put_string(results, OPAL_MSID);
    else if (object == OPAL_LOCKING_SP && column == OPAL_LIFE_CYCLE)
        put_number(results, security_state.opal.is_active ? MANUFACTURED : MANUFACTURED_INACTIVE);
    else if ((object == OPAL_LOCKING_INFO && column == OPAL_MAX_RANGES) ||
             (object == OPAL_GLOBAL_RANGE && (column == OPAL_RANGE_START || column == OPAL_RANGE_LENGTH)))
        put_number(results, 0); /* There is no other range, and the global one has no bounds. */
    else
        return false;
    return true;
}

static enum opal_status get(struct session* session, struct call* call, struct writer* results) {
    (void)session;
    uint64_t first = 0, last = UINT64_MAX;
    struct reader cells = take_list(&call->arguments);
    for (uint64_t name; take_name(&cells, &name); take_token(&cells, OPAL_END_NAME)) {
        if (name != GET_FIRST_COLUMN && name != GET_LAST_COLUMN)
            return OPAL_INVALID_PARAMETER;
        *(name == GET_FIRST_COLUMN ? &first : &last) = take_number(&cells);
    }
    if (!is_exhausted(&cells) || !is_exhausted(&call->arguments) || first > last)
        return OPAL_INVALID_PARAMETER;

    put_token(results, OPAL_START_LIST);
    for (uint64_t column = first; column <= least(last, LAST_COLUMN); ++column) {
        struct writer named = *results;
        put_token(&named, OPAL_START_NAME);
        put_number(&named, column);
        if (put_cell(&named, call->object, column)) {
            put_token(&named, OPAL_END_NAME);
            *results = named;
        }
    }
    put_token(results, OPAL_END_LIST);
    return OPAL_SUCCESS;
}

/* The one argument of a Set: a list of values, each named by its column. */
static struct reader take_values(struct reader* arguments) {
    uint64_t name = 0;
    take_name(arguments, &name);
    const struct reader values = take_list(arguments);
    take_token(arguments, OPAL_END_NAME);
    return name == SET_VALUES && is_exhausted(arguments) ? values : (struct reader){values.end, values.end, true};
}

static enum opal_status set_password(struct session* session, struct call* call, struct writer* results) {
    (void)results;
    struct reader values = take_values(&call->arguments);
    uint64_t column = 0;
    take_name(&values, &column);
    const struct byte_string password = take_bytes(&values);
    take_token(&values, OPAL_END_NAME);
    if (!is_exhausted(&values) || column != OPAL_PIN || password.size > LONGEST_PASSWORD)
        return OPAL_INVALID_PARAMETER;
    locking_set_password(session->authority, password, &session->key);
    return OPAL_SUCCESS;
}

static enum opal_status set_flags(struct session* session, struct call* call, struct writer* results) {
    (void)results;
    struct reader values = take_values(&call->arguments);
    struct locking_flags wanted = locking_flags();
    for (uint64_t column; take_name(&values, &column); take_token(&values, OPAL_END_NAME)) {
        bool* flag = flag_at(&wanted, call->object, column);
        if (!flag)
            return OPAL_INVALID_PARAMETER;
        *flag = take_boolean(&values);
    }
    return is_exhausted(&values) ? locking_set_flags(wanted, &session->key) : OPAL_INVALID_PARAMETER;
}

static enum opal_status activate(struct session* session, struct call* call, struct writer* results) {
    (void)session, (void)results;
    return is_exhausted(&call->arguments) ? locking_activate() : OPAL_INVALID_PARAMETER;
}

static enum opal_status revert(struct session* session, struct call* call, struct writer* results) {
    (void)results;
    if (!is_exhausted(&call->arguments))
        return OPAL_INVALID_PARAMETER;
    session->is_over = call->object == OPAL_ADMIN_SP;
    return locking_revert(session->is_over);
}

static enum opal_status revert_own_sp(struct session* session, struct call* call, struct writer* results) {
    (void)results;
    uint64_t name = REVERT_KEEPS_KEY;
    bool keeps = false;
    if (take_name(&call->arguments, &name)) {
        keeps = take_boolean(&call->arguments);
        take_token(&call->arguments, OPAL_END_NAME);
    }
    if (!is_exhausted(&call->arguments) || name != REVERT_KEEPS_KEY)
        return OPAL_INVALID_PARAMETER;
    const enum opal_status status = keeps ? locking_revert_keeping_data(&session->key) : locking_revert(false);
    session->is_over = !security_state.opal.is_active;
    return status;
}

static const struct permission {
    uint64_t sp, object, method, authority;
    enum opal_status (*run)(struct session* session, struct call* call, struct writer* results);
} access_control[] = {
    {OPAL_ADMIN_SP, OPAL_PIN_OF_MSID, OPAL_METHOD_GET, OPAL_ANYBODY, get},
    {OPAL_ADMIN_SP, OPAL_PIN_OF_SID, OPAL_METHOD_SET, OPAL_SID, set_password},
    {OPAL_ADMIN_SP, OPAL_LOCKING_SP, OPAL_METHOD_GET, OPAL_ANYBODY, get},
    {OPAL_ADMIN_SP, OPAL_LOCKING_SP, OPAL_METHOD_ACTIVATE, OPAL_SID, activate},
    {OPAL_ADMIN_SP, OPAL_LOCKING_SP, OPAL_METHOD_REVERT, OPAL_SID, revert},
    {OPAL_ADMIN_SP, OPAL_ADMIN_SP, OPAL_METHOD_REVERT, OPAL_SID, revert},
    {OPAL_ADMIN_SP, OPAL_ADMIN_SP, OPAL_METHOD_REVERT, OPAL_PSID_AUTHORITY, revert},

    {OPAL_LOCKING_SP, OPAL_PIN_OF_ADMIN1, OPAL_METHOD_SET, OPAL_ADMIN1, set_password},
    {OPAL_LOCKING_SP, OPAL_LOCKING_INFO, OPAL_METHOD_GET, OPAL_ANYBODY, get},
    {OPAL_LOCKING_SP, OPAL_GLOBAL_RANGE, OPAL_METHOD_GET, OPAL_ADMIN1, get},
    {OPAL_LOCKING_SP, OPAL_GLOBAL_RANGE, OPAL_METHOD_SET, OPAL_ADMIN1, set_flags},
    {OPAL_LOCKING_SP, OPAL_MBR_CONTROL, OPAL_METHOD_GET, OPAL_ANYBODY, get},
    {OPAL_LOCKING_SP, OPAL_MBR_CONTROL, OPAL_METHOD_SET, OPAL_ADMIN1, set_flags},
    {OPAL_LOCKING_SP, OPAL_THIS_SP, OPAL_METHOD_REVERT_SP, OPAL_ADMIN1, revert_own_sp},
};

enum opal_status method_invoke(struct session* session, struct call* call, struct writer* results) {
    if (call->method != OPAL_METHOD_GET && !session->may_write)
        return OPAL_NOT_AUTHORIZED;
    for (size_t index = 0; index < sizeof access_control / sizeof *access_control; ++index) {
        const struct permission* entry = &access_control[index];
        if (entry->sp == session->sp && entry->object == call->object && entry->method == call->method &&
            (entry->authority == OPAL_ANYBODY || entry->authority == session->authority))
            return entry->run(session, call, results);
    }
    return OPAL_NOT_AUTHORIZED;
}
