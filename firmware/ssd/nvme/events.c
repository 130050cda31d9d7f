#include "firmware/ssd/nvme/events.h"

#include <string.h>

static struct command* requests[EVENT_REQUEST_LIMIT];
static struct {
    bool pending, masked;
    uint8_t information;
} kinds[EVENT_KINDS];

static struct command** find(const struct command* command) {
    for (uint32_t index = 0; index < EVENT_REQUEST_LIMIT; ++index)
        if (requests[index] == command)
            return &requests[index];
    return NULL;
}

static void deliver(void) {
    static const uint8_t log_of[] = {[EVENT_ERROR] = NVME_LOG_ERRORS, [EVENT_HEALTH] = NVME_LOG_HEALTH};
    for (uint32_t kind = 0; kind < EVENT_KINDS; ++kind) {
        for (uint32_t index = 0; index < EVENT_REQUEST_LIMIT && kinds[kind].pending; ++index) {
            if (!requests[index])
                continue;
            requests[index]->result = kind | kinds[kind].information << 8 | log_of[kind] << 16;
            command_complete(requests[index], NVME_SUCCESS);
            requests[index] = NULL;
            kinds[kind].pending = false;
            kinds[kind].masked = true;
        }
    }
}

enum nvme_status events_request(struct command* command) {
    struct command** place = find(NULL);
    if (!place)
        return NVME_ASYNC_EVENT_LIMIT_EXCEEDED;
    *place = command;
    deliver();
    return COMMAND_KEPT;
}

void events_withdraw(struct command* command) {
    struct command** place = find(command);
    if (place) {
        *place = NULL;
        command_complete(command, command->stop);
    }
}

void events_raise(enum event_kind kind, uint8_t information) {
    if (kinds[kind].masked || kinds[kind].pending)
        return;
    kinds[kind].pending = true;
    kinds[kind].information = information;
    deliver();
}

void events_unmask(enum event_kind kind) {
    kinds[kind].masked = kinds[kind].pending = false;
}

void events_reset(void) {
    memset(kinds, 0, sizeof kinds);
}
