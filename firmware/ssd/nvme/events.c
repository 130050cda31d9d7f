#include "firmware/ssd/nvme/events.h"

#include <string.h>

static struct command* requests[EVENT_REQUEST_LIMIT];
static struct {
    bool pending, masked;
    uint8_t information;
} kinds[EVENT_KINDS];

enum { TYPE_ERROR = 0, TYPE_HEALTH = 1, TYPE_OF_COMMAND_SET = 6 };
static const struct {
    uint8_t type, log;
} reports[EVENT_KINDS] = {[EVENT_ERROR] = {TYPE_ERROR, NVME_LOG_ERRORS},
                          [EVENT_HEALTH] = {TYPE_HEALTH, NVME_LOG_HEALTH},
                          [EVENT_SANITIZE] = {TYPE_OF_COMMAND_SET, NVME_LOG_SANITIZE}};

static struct command** find(const struct command* command) {
    for (uint32_t index = 0; index < EVENT_REQUEST_LIMIT; ++index)
        if (requests[index] == command)
            return &requests[index];
    return NULL;
}

static void deliver(void) {
    for (uint32_t kind = 0; kind < EVENT_KINDS; ++kind) {
        for (uint32_t index = 0; index < EVENT_REQUEST_LIMIT && kinds[kind].pending; ++index) {
            if (!requests[index])
                continue;
            requests[index]->result = reports[kind].type | kinds[kind].information << 8 | reports[kind].log << 16;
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

void events_note_log_read(uint8_t log) {
    for (uint32_t kind = 0; kind < EVENT_KINDS; ++kind)
        if (reports[kind].log == log)
            kinds[kind].masked = kinds[kind].pending = false;
}

void events_reset(void) {
    memset(kinds, 0, sizeof kinds);
}
