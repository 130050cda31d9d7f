#include "firmware/ssd/security/opal/session.h"

#include "firmware/ssd/security/opal/locking.h"
#include "firmware/ssd/security/opal/methods.h"

#include <string.h>

/* The names of optional arguments. */
enum { HOST_PROPERTIES = 0, HOST_CHALLENGE = 0, HOST_SIGNING_AUTHORITY = 3 };

static struct session session;

void session_close(void) {
    explicit_bzero(&session, sizeof session);
}

/* A host aborts a call with a status that is not zero. */
static bool take_call(struct reader* request, struct call* call) {
    take_token(request, OPAL_CALL);
    call->object = take_uid(request);
    call->method = take_uid(request);
    call->arguments = take_list(request);
    take_token(request, OPAL_END_OF_DATA);
    struct reader status = take_list(request);
    return take_number(&status) == OPAL_SUCCESS && !status.failed && is_exhausted(request);
}

static void end_results(struct writer* answer, enum opal_status status) {
    put_token(answer, OPAL_END_LIST);
    put_token(answer, OPAL_END_OF_DATA);
    put_token(answer, OPAL_START_LIST);
    put_number(answer, status);
    put_number(answer, 0);
    put_number(answer, 0);
    put_token(answer, OPAL_END_LIST);
}

static void put_limits(struct writer* answer) {
    enum { COMPACKET_HEADER = offsetof(struct opal_header, tper_session) };
    static const struct {
        const char* name;
        uint32_t value;
    } limits[] = {{"MaxComPacketSize", OPAL_PACKET_SIZE},
                  {"MaxResponseComPacketSize", OPAL_PACKET_SIZE},
                  {"MaxPacketSize", OPAL_PACKET_SIZE - COMPACKET_HEADER},
                  {"MaxIndTokenSize", OPAL_PACKET_SIZE - sizeof(struct opal_header)},
                  {"MaxPackets", 1},
                  {"MaxSubpackets", 1},
                  {"MaxMethods", 1}};
    put_token(answer, OPAL_START_LIST);
    for (size_t index = 0; index < sizeof limits / sizeof *limits; ++index) {
        put_token(answer, OPAL_START_NAME);
        put_string(answer, limits[index].name);
        put_number(answer, limits[index].value);
        put_token(answer, OPAL_END_NAME);
    }
    put_token(answer, OPAL_END_LIST);
}

/* The drive's limits are the least that Opal allows a host too, so it assumes those whatever the host offers. */
static enum opal_status exchange_properties(struct reader* arguments, struct writer* answer) {
    uint64_t name = HOST_PROPERTIES;
    const bool has_offer = take_name(arguments, &name);
    if (has_offer) {
        take_list(arguments);
        take_token(arguments, OPAL_END_NAME);
    }
    if (!is_exhausted(arguments) || name != HOST_PROPERTIES)
        return OPAL_INVALID_PARAMETER;
    put_limits(answer);
    if (has_offer) {
        put_token(answer, OPAL_START_NAME);
        put_number(answer, HOST_PROPERTIES);
        put_limits(answer);
        put_token(answer, OPAL_END_NAME);
    }
    return OPAL_SUCCESS;
}

static enum opal_status admit(struct session* wanted, struct byte_string password) {
    const bool is_admin = wanted->sp == OPAL_ADMIN_SP;
    if (!is_admin && !(wanted->sp == OPAL_LOCKING_SP && security_state.opal.is_active))
        return OPAL_INVALID_PARAMETER;
    if (wanted->authority == OPAL_ANYBODY)
        return OPAL_SUCCESS;
    const bool is_known = is_admin ? wanted->authority == OPAL_SID || wanted->authority == OPAL_PSID_AUTHORITY
                                   : wanted->authority == OPAL_ADMIN1;
    return is_known ? locking_authenticate(wanted->authority, password, &wanted->key) : OPAL_NOT_AUTHORIZED;
}

static enum opal_status start_session(struct reader* arguments, struct writer* answer) {
    enum { FIRST_NUMBER = 4096 }; /* Those below are reserved. */
    static uint16_t started;
    struct session wanted = {.authority = OPAL_ANYBODY};
    const uint64_t host_number = take_number(arguments);
    wanted.sp = take_uid(arguments);
    wanted.may_write = take_boolean(arguments);
    struct byte_string password = {arguments->next, 0};
    for (uint64_t name; take_name(arguments, &name); take_token(arguments, OPAL_END_NAME)) {
        if (name == HOST_CHALLENGE)
            password = take_bytes(arguments);
        else if (name == HOST_SIGNING_AUTHORITY)
            wanted.authority = take_uid(arguments);
        else
            return OPAL_INVALID_PARAMETER;
    }
    if (!is_exhausted(arguments) || host_number > UINT32_MAX)
        return OPAL_INVALID_PARAMETER;
    const enum opal_status status = session.number != 0 ? OPAL_NO_SESSIONS_AVAILABLE : admit(&wanted, password);
    if (status != OPAL_SUCCESS)
        return status;
    session = wanted;
    session.number = FIRST_NUMBER + started++;
    session.host_number = host_number;
    put_number(answer, session.host_number);
    put_number(answer, session.number);
    return OPAL_SUCCESS;
}

/* The session manager answers with a call of its own. */
static void answer_as_manager(struct reader* request, struct writer* answer) {
    struct call call;
    if (!take_call(request, &call) || call.object != OPAL_SESSION_MANAGER)
        return;
    const bool starts = call.method == OPAL_METHOD_START_SESSION;
    if (!starts && call.method != OPAL_METHOD_PROPERTIES)
        return;
    put_token(answer, OPAL_CALL);
    put_uid(answer, OPAL_SESSION_MANAGER);
    put_uid(answer, starts ? OPAL_METHOD_SYNC_SESSION : OPAL_METHOD_PROPERTIES);
    put_token(answer, OPAL_START_LIST);
    end_results(answer, starts ? start_session(&call.arguments, answer) : exchange_properties(&call.arguments, answer));
}

static void answer_in_session(struct reader* request, struct writer* answer) {
    struct call call;
    if (take_if(request, OPAL_END_OF_SESSION)) {
        put_token(answer, OPAL_END_OF_SESSION);
        session.is_over = true;
    } else {
        put_token(answer, OPAL_START_LIST);
        end_results(answer,
                    take_call(request, &call) ? method_invoke(&session, &call, answer) : OPAL_INVALID_PARAMETER);
    }
    if (session.is_over)
        session_close();
}

RARE void session_answer(uint32_t number, uint32_t host_number, struct reader* request, struct writer* answer) {
    if (number == 0 && host_number == 0)
        answer_as_manager(request, answer);
    else if (number == session.number && host_number == session.host_number)
        answer_in_session(request, answer);
}
