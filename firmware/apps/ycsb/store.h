/* A back end, which keeps records as YCSB's binding for its store does. One is linked into each program. Any failure
 * ends the process. */
#pragma once

#include "firmware/apps/ycsb/record.h"

#include <sys/types.h>

/* Makes the store, with the records 0 to count - 1. */
void store_load(uint32_t count);

/* One thread's way to the store. The main thread makes and ends all of them. */
struct session;

struct session* store_connect(void);
void store_disconnect(struct session* session);
/* The process that serves this session alone, on the store's machine; or 0 if it has none. */
pid_t store_server_of(struct session* session);

void store_read(struct session* session, const struct key* key, struct record* record);
void store_update(struct session* session, const struct key* key, unsigned index, const struct field* field);
