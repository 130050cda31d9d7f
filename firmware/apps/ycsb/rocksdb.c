/* RocksDB, in this process and in the working folder. A record is one value, so an update reads it and writes it back.
 * ROCKSDB_OPTIONS may hold an option string, such as "write_buffer_size=8M". */
#include "firmware/apps/ycsb/store.h"

#include <err.h>
#include <rocksdb/c.h>
#include <stdlib.h>
#include <string.h>

/* The threads share one. */
static struct session {
    unsigned users;
    rocksdb_t* database;
    rocksdb_readoptions_t* reading;
    rocksdb_writeoptions_t* writing;
} shared;

static void check(const char* error) {
    if (error)
        errx(1, "RocksDB: %s", error);
}

static void open_database(bool creates) {
    const char* text = getenv("ROCKSDB_OPTIONS");
    rocksdb_options_t *defaults = rocksdb_options_create(), *options = rocksdb_options_create();
    char* error = NULL;
    rocksdb_get_options_from_string(defaults, text ? text : "", options, &error);
    check(error);
    rocksdb_options_set_create_if_missing(options, creates);
    shared.database = rocksdb_open(options, ".", &error);
    check(error);
    shared.reading = rocksdb_readoptions_create();
    shared.writing = rocksdb_writeoptions_create();
    rocksdb_options_destroy(defaults);
    rocksdb_options_destroy(options);
}

/* The flush leaves no log for the next run to replay. */
static void close_database(void) {
    rocksdb_flushoptions_t* waiting = rocksdb_flushoptions_create();
    char* error = NULL;
    rocksdb_flush(shared.database, waiting, &error);
    check(error);
    rocksdb_close(shared.database);
    rocksdb_flushoptions_destroy(waiting);
    rocksdb_readoptions_destroy(shared.reading);
    rocksdb_writeoptions_destroy(shared.writing);
}

static void put(struct session* session, const struct key* key, const struct record* record) {
    char* error = NULL;
    rocksdb_put(session->database, session->writing, key->text, strlen(key->text), (const char*)record, sizeof *record,
                &error);
    check(error);
}

void store_load(uint32_t count) {
    open_database(true);
    rocksdb_writeoptions_disable_WAL(shared.writing, true);
    for (uint32_t number = 0; number < count; ++number) {
        const struct key key = key_of(number);
        const struct record record = record_make(&key);
        put(&shared, &key, &record);
    }
    close_database();
}

struct session* store_connect(void) {
    if (shared.users++ == 0)
        open_database(false);
    return &shared;
}

pid_t store_server_of(struct session* session) {
    (void)session;
    return 0;
}

void store_disconnect(struct session* session) {
    if (--session->users == 0)
        close_database();
}

void store_read(struct session* session, const struct key* key, struct record* record) {
    char* error = NULL;
    size_t size = 0;
    char* value = rocksdb_get(session->database, session->reading, key->text, strlen(key->text), &size, &error);
    check(error);
    if (!value || size != sizeof *record)
        errx(1, "RocksDB has no record %s", key->text);
    memcpy(record, value, size);
    rocksdb_free(value);
}

void store_update(struct session* session, const struct key* key, unsigned index, const struct field* field) {
    struct record record;
    store_read(session, key, &record);
    record.fields[index] = *field;
    put(session, key, &record);
}
