/* Redis, on its usual port of this machine. A record is a hash, with a field for each of its own. */
#include "firmware/apps/ycsb/store.h"

#include <err.h>
#include <hiredis/hiredis.h>
#include <stdio.h>
#include <string.h>

enum { PORT = 6379, LOAD_BATCH = 256 };

static redisContext* context_of(struct session* session) {
    return (redisContext*)session;
}

/* To the oldest command that has not had one. */
static redisReply* next_reply(struct session* session) {
    redisReply* reply = NULL;
    if (redisGetReply(context_of(session), (void**)&reply) != REDIS_OK)
        errx(1, "Redis: %s", context_of(session)->errstr);
    if (reply->type == REDIS_REPLY_ERROR)
        errx(1, "Redis: %s", reply->str);
    return reply;
}

/* Sends `count` fields, which have the numbers from `first` on. */
static void send_fields(struct session* session, const struct key* key, unsigned first, unsigned count,
                        const struct field* fields) {
    char names[FIELDS][sizeof "field4294967295"];
    const char* words[2 + 2 * FIELDS] = {"HSET", key->text};
    size_t lengths[2 + 2 * FIELDS] = {strlen(words[0]), strlen(words[1])};
    int used = 2;
    for (unsigned index = 0; index < count; ++index) {
        lengths[used] = sprintf(names[index], "field%u", first + index);
        words[used++] = names[index];
        lengths[used] = FIELD_SIZE;
        words[used++] = fields[index].letters;
    }
    redisAppendCommandArgv(context_of(session), used, words, lengths);
}

struct session* store_connect(void) {
    redisContext* context = redisConnect("127.0.0.1", PORT);
    if (!context || context->err)
        errx(1, "Redis: %s", context ? context->errstr : "no memory");
    return (struct session*)context;
}

pid_t store_server_of(struct session* session) {
    (void)session;
    return 0;
}

void store_disconnect(struct session* session) {
    redisFree(context_of(session));
}

void store_load(uint32_t count) {
    struct session* session = store_connect();
    for (uint32_t sent = 0, answered = 0; answered < count;) {
        for (; sent < count && sent - answered < LOAD_BATCH; ++sent) {
            const struct key key = key_of(sent);
            const struct record record = record_make(&key);
            send_fields(session, &key, 0, FIELDS, record.fields);
        }
        for (; answered < sent; ++answered)
            freeReplyObject(next_reply(session));
    }
    store_disconnect(session);
}

/* The reply has names and values by turns, in no order. */
void store_read(struct session* session, const struct key* key, struct record* record) {
    redisAppendCommand(context_of(session), "HGETALL %s", key->text);
    redisReply* reply = next_reply(session);
    if (reply->elements != 2UL * FIELDS)
        errx(1, "Redis has no record %s", key->text);
    for (redisReply** pair = reply->element; pair < reply->element + reply->elements; pair += 2) {
        const unsigned index = pair[0]->len == strlen("field0") ? pair[0]->str[pair[0]->len - 1] - '0' : FIELDS;
        if (index >= FIELDS || pair[1]->len != FIELD_SIZE)
            errx(1, "%s has a strange field '%s'", key->text, pair[0]->str);
        memcpy(record->fields[index].letters, pair[1]->str, FIELD_SIZE);
    }
    freeReplyObject(reply);
}

void store_update(struct session* session, const struct key* key, unsigned index, const struct field* field) {
    send_fields(session, key, index, 1, field);
    freeReplyObject(next_reply(session));
}
