/* TCG Storage's stream of tokens: numbers, strings of bytes, and the marks that group them. */
#pragma once

#include "firmware/abi/opal.h"

#include <stdbool.h>
#include <stddef.h>

struct byte_string {
    const uint8_t* bytes;
    size_t size;
};

/* It never reads beyond `end`. After a token that was not as expected it has `failed`, and gives only zeros and empty
 * strings, so a caller may take all that it wants and check once. */
struct reader {
    const uint8_t *next, *end;
    bool failed;
};

/* Takes the next token if it is this one. */
bool take_if(struct reader* reader, enum opal_token token);
void take_token(struct reader* reader, enum opal_token token);
uint64_t take_number(struct reader* reader);
bool take_boolean(struct reader* reader);
struct byte_string take_bytes(struct reader* reader);
uint64_t take_uid(struct reader* reader);
/* Takes a whole list, and returns a reader of what is in it. */
struct reader take_list(struct reader* reader);
/* Takes the start of a named value, if one is next. The caller takes the value, and then OPAL_END_NAME. */
bool take_name(struct reader* reader, uint64_t* name);
/* Whether all has been taken, and was as expected. */
bool is_exhausted(struct reader* reader);

struct writer {
    uint8_t *next, *end;
};

void put_token(struct writer* writer, enum opal_token token);
void put_number(struct writer* writer, uint64_t number);
void put_string(struct writer* writer, const char* text);
void put_uid(struct writer* writer, uint64_t uid);
/* A number of that many bytes, as headers have them: big-endian, and no token. */
void put_field(struct writer* writer, uint64_t value, size_t size);
