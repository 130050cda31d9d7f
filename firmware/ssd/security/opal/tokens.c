#include "firmware/ssd/security/opal/tokens.h"

#include "firmware/ssd/kernel/require.h"

#include <string.h>

/* An atom's first byte says how long its header is. Below that are a bit for a string, a bit for a signed number or a
 * string that is continued, and the start of its length. A tiny atom is its own value. */
enum { TINY_SIGNED = 0x40, SHORT_ATOM = 0x80, MEDIUM_ATOM = 0xc0, LONG_ATOM = 0xe0, END_OF_ATOMS = 0xe4 };
enum { SHORT_STRING = 0xa0, MEDIUM_STRING = 0xd0, LONGEST_SHORT = 0xf };
enum atom_kind { UNSIGNED, SIGNED, STRING, CONTINUED };

struct atom {
    enum atom_kind kind;
    struct byte_string contents;
};

static void require(struct reader* reader, bool condition) {
    if (!condition)
        *reader = (struct reader){reader->end, reader->end, true};
}

static bool has_more(struct reader* reader) {
    while (reader->next < reader->end && *reader->next == OPAL_EMPTY)
        ++reader->next;
    return reader->next < reader->end;
}

static struct byte_string take_raw(struct reader* reader, size_t size) {
    require(reader, size <= (size_t)(reader->end - reader->next));
    const struct byte_string taken = {reader->next, reader->failed ? 0 : size};
    reader->next += taken.size;
    return taken;
}

static uint64_t value_of(struct byte_string big_endian) {
    uint64_t value = 0;
    for (size_t index = 0; index < big_endian.size; ++index)
        value = value << 8 | big_endian.bytes[index];
    return value;
}

static struct atom take_atom(struct reader* reader) {
    require(reader, has_more(reader) && *reader->next < END_OF_ATOMS);
    const uint8_t first = reader->failed ? 0 : *reader->next;
    if (first < SHORT_ATOM)
        return (struct atom){first & TINY_SIGNED ? SIGNED : UNSIGNED, take_raw(reader, 1)};
    const size_t header_size = first < MEDIUM_ATOM ? 1 : first < LONG_ATOM ? 2 : 4;
    const uint32_t length_bits = first < MEDIUM_ATOM ? 4 : first < LONG_ATOM ? 11 : 24;
    const uint64_t header = value_of(take_raw(reader, header_size));
    return (struct atom){header >> length_bits & 3, take_raw(reader, header & ((1U << length_bits) - 1))};
}

bool take_if(struct reader* reader, enum opal_token token) {
    const bool is_next = has_more(reader) && *reader->next == token;
    reader->next += is_next;
    return is_next;
}

void take_token(struct reader* reader, enum opal_token token) {
    require(reader, take_if(reader, token));
}

uint64_t take_number(struct reader* reader) {
    const struct atom atom = take_atom(reader);
    require(reader, atom.kind == UNSIGNED && atom.contents.size > 0 && atom.contents.size <= sizeof(uint64_t));
    return reader->failed ? 0 : value_of(atom.contents);
}

bool take_boolean(struct reader* reader) {
    const uint64_t number = take_number(reader);
    require(reader, number <= 1);
    return number == 1;
}

struct byte_string take_bytes(struct reader* reader) {
    const struct atom atom = take_atom(reader);
    require(reader, atom.kind == STRING);
    return reader->failed ? take_raw(reader, 0) : atom.contents;
}

uint64_t take_uid(struct reader* reader) {
    const struct byte_string uid = take_bytes(reader);
    require(reader, uid.size == sizeof(uint64_t));
    return reader->failed ? 0 : value_of(uid);
}

/* It counts the depth, since recursion would let a host overflow the stack. */
struct reader take_list(struct reader* reader) {
    take_token(reader, OPAL_START_LIST);
    const uint8_t* start = reader->next;
    for (uint32_t depth = 1; depth > 0 && !reader->failed;) {
        if (take_if(reader, OPAL_START_LIST))
            ++depth;
        else if (take_if(reader, OPAL_END_LIST))
            --depth;
        else if (!take_if(reader, OPAL_START_NAME) && !take_if(reader, OPAL_END_NAME))
            take_atom(reader);
    }
    return reader->failed ? *reader : (struct reader){start, reader->next - 1, false};
}

bool take_name(struct reader* reader, uint64_t* name) {
    if (!take_if(reader, OPAL_START_NAME))
        return false;
    *name = take_number(reader);
    return !reader->failed;
}

bool is_exhausted(struct reader* reader) {
    return !reader->failed && !has_more(reader);
}

/* No answer grows with its request, so each one fits. */
void put_field(struct writer* writer, uint64_t value, size_t size) {
    REQUIRE(size <= (size_t)(writer->end - writer->next));
    for (size_t index = size; index-- > 0; value >>= 8)
        writer->next[index] = value;
    writer->next += size;
}

void put_token(struct writer* writer, enum opal_token token) {
    put_field(writer, token, 1);
}

void put_number(struct writer* writer, uint64_t number) {
    size_t size = 1;
    while (size < sizeof number && number >> 8 * size != 0)
        size *= 2;
    if (number >= TINY_SIGNED)
        put_field(writer, SHORT_ATOM | size, 1);
    put_field(writer, number, size);
}

void put_string(struct writer* writer, const char* text) {
    const size_t size = strlen(text);
    if (size <= LONGEST_SHORT)
        put_field(writer, SHORT_STRING | size, 1);
    else
        put_field(writer, MEDIUM_STRING << 8 | size, 2);
    while (*text)
        put_field(writer, *text++, 1);
}

void put_uid(struct writer* writer, uint64_t uid) {
    put_field(writer, SHORT_STRING | sizeof uid, 1);
    put_field(writer, uid, sizeof uid);
}
