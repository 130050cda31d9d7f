/* PostgreSQL as a document store, which YCSB calls PostgreNoSQL: a record is a jsonb object, and an update merges a
 * field into it. The server is the one that libpq's variables name, such as PGHOST. */
#include "firmware/apps/ycsb/store.h"

#include <err.h>
#include <postgresql/libpq-fe.h>
#include <stdio.h>
#include <string.h>

/* A member of the object, as the server prints it too. */
#define MEMBER_NAME "\"field%u\": \""
#define MEMBER MEMBER_NAME "%.*s\""

enum { MEMBER_ROOM = FIELD_SIZE + 20 };

static PGconn* connection_of(struct session* session) {
    return (PGconn*)session;
}

static void require(PGconn* connection, int holds) {
    if (!holds)
        errx(1, "PostgreSQL: %s", PQerrorMessage(connection));
}

static void expect_status(PGconn* connection, PGresult* result, ExecStatusType status) {
    require(connection, PQresultStatus(result) == status);
    PQclear(result);
}

static PGconn* connect_to_server(void) {
    PGconn* connection = PQconnectdb("");
    require(connection, PQstatus(connection) == CONNECTION_OK);
    return connection;
}

static void copy_record(PGconn* connection, uint32_t number) {
    const struct key key = key_of(number);
    const struct record record = record_make(&key);
    char line[sizeof key.text + (size_t)FIELDS * MEMBER_ROOM];
    int length = sprintf(line, "%s\t{", key.text);
    for (unsigned index = 0; index < FIELDS; ++index)
        length += sprintf(line + length, MEMBER "%s", index, FIELD_SIZE, record.fields[index].letters,
                          index + 1 < FIELDS ? "," : "}\n");
    require(connection, PQputCopyData(connection, line, length) == 1);
}

/* The rows are frozen, so that no read has to write its page's hint bits. */
void store_load(uint32_t count) {
    PGconn* connection = connect_to_server();
    expect_status(connection,
                  PQexec(connection, "BEGIN; CREATE TABLE usertable (key varchar(255), value jsonb NOT NULL); "
                                     "COPY usertable FROM STDIN (FREEZE)"),
                  PGRES_COPY_IN);
    for (uint32_t number = 0; number < count; ++number)
        copy_record(connection, number);
    require(connection, PQputCopyEnd(connection, NULL) == 1);
    expect_status(connection, PQgetResult(connection), PGRES_COMMAND_OK);
    expect_status(connection, PQexec(connection, "ALTER TABLE usertable ADD PRIMARY KEY (key); ANALYZE usertable; END"),
                  PGRES_COMMAND_OK);
    PQfinish(connection);
}

static void prepare(PGconn* connection, const char* name, const char* statement) {
    expect_status(connection, PQprepare(connection, name, statement, 0, NULL), PGRES_COMMAND_OK);
}

struct session* store_connect(void) {
    PGconn* connection = connect_to_server();
    prepare(connection, "read", "SELECT value FROM usertable WHERE key = $1");
    prepare(connection, "update", "UPDATE usertable SET value = value || $2 WHERE key = $1");
    return (struct session*)connection;
}

void store_disconnect(struct session* session) {
    PQfinish(connection_of(session));
}

pid_t store_server_of(struct session* session) {
    return PQbackendPID(connection_of(session));
}

/* The first value is the key, whose one row the statement must find. */
static PGresult* execute(struct session* session, const char* name, int count, const char* const* values) {
    PGresult* result = PQexecPrepared(connection_of(session), name, count, values, NULL, NULL, 0);
    require(connection_of(session), !*PQresultErrorMessage(result) && result);
    if (strcmp(PQcmdTuples(result), "1") != 0)
        errx(1, "PostgreSQL has no record %s", values[0]);
    return result;
}

void store_read(struct session* session, const struct key* key, struct record* record) {
    PGresult* result = execute(session, "read", 1, (const char*[]){key->text});
    const char* rest = PQgetvalue(result, 0, 0);
    for (unsigned index = 0; index < FIELDS; ++index) {
        char name[MEMBER_ROOM];
        const size_t length = sprintf(name, MEMBER_NAME, index);
        rest = strstr(rest, name);
        if (!rest || strnlen(rest + length, FIELD_SIZE) < FIELD_SIZE)
            errx(1, "%s has no field%u", key->text, index);
        memcpy(record->fields[index].letters, rest + length, FIELD_SIZE);
        rest += length + FIELD_SIZE;
    }
    PQclear(result);
}

void store_update(struct session* session, const struct key* key, unsigned index, const struct field* field) {
    char object[MEMBER_ROOM + sizeof "{}"];
    snprintf(object, sizeof object, "{" MEMBER "}", index, FIELD_SIZE, field->letters);
    PQclear(execute(session, "update", 2, (const char*[]){key->text, object}));
}
