/* A compute program of bytes and bits: it compresses invented text with LZ77 over hash chains, packs the result in
 * Elias gamma codes, and expands it again. */
#include "firmware/apps/common/compute.h"

#include <string.h>

enum { ROUNDS = 24, TEXT_SIZE = 262144, WORDS = 2048, LONGEST_WORD = 12 };
enum { WINDOW_BITS = 15, WINDOW = 1 << WINDOW_BITS, HASH_BITS = 13, MOST_PROBES = 16 };
enum { SHORTEST_MATCH = 3, LONGEST_MATCH = 258 };

static char vocabulary[WORDS][LONGEST_WORD + 1];
static uint8_t text[TEXT_SIZE], expanded[TEXT_SIZE];
static uint8_t packed[TEXT_SIZE + TEXT_SIZE / 8 + 8]; /* a literal takes nine bits */

/* Positions plus one: the latest with each hash, and for each the one before it with the same hash. */
static uint32_t latest[1 << HASH_BITS], earlier[WINDOW];

/* Small numbers are the likelier, as common words and letters are. */
static uint32_t skewed_below(uint32_t limit) {
    const uint32_t ceiling = next_random() % limit + 1;
    return next_random() % ceiling;
}

static void invent_vocabulary(void) {
    static const char letters[] = "etaoinshrdlcumwfgypbvkjxqz";
    for (uint32_t word = 0; word < WORDS; ++word)
        for (uint32_t index = 0, length = 2 + skewed_below(LONGEST_WORD - 1); index < length; ++index)
            vocabulary[word][index] = letters[skewed_below(sizeof letters - 1)];
}

static void invent_text(void) {
    for (uint32_t size = 0; size < TEXT_SIZE;) {
        for (const char* letter = vocabulary[skewed_below(WORDS)]; *letter && size < TEXT_SIZE; ++letter)
            text[size++] = *letter;
        if (size < TEXT_SIZE)
            text[size++] = next_random() % 12 == 0 ? '\n' : ' ';
    }
}

/* The lowest bit comes first. */
struct bit_stream {
    uint8_t* next;
    uint64_t bits;
    uint32_t count;
};

static void put_bits(struct bit_stream* stream, uint32_t value, uint32_t count) {
    stream->bits |= (uint64_t)value << stream->count;
    for (stream->count += count; stream->count >= 8; stream->count -= 8) {
        *stream->next++ = stream->bits;
        stream->bits >>= 8;
    }
}

static uint32_t get_bits(struct bit_stream* stream, uint32_t count) {
    for (; stream->count < count; stream->count += 8)
        stream->bits |= (uint64_t)*stream->next++ << stream->count;
    const uint32_t value = stream->bits & ((1U << count) - 1);
    stream->bits >>= count;
    stream->count -= count;
    return value;
}

static void put_gamma(struct bit_stream* stream, uint32_t value) {
    const uint32_t width = 31 - __builtin_clz(value);
    put_bits(stream, 1U << width, width + 1);
    put_bits(stream, value - (1U << width), width);
}

static uint32_t get_gamma(struct bit_stream* stream) {
    uint32_t width = 0;
    while (get_bits(stream, 1) == 0)
        ++width;
    return (1U << width) + get_bits(stream, width);
}

static uint32_t hash_at(uint32_t position) {
    return (text[position] | text[position + 1] << 8 | text[position + 2] << 16) * 0x9e3779b1U >> (32 - HASH_BITS);
}

static void remember(uint32_t position) {
    if (position + SHORTEST_MATCH > TEXT_SIZE)
        return;
    earlier[position % WINDOW] = latest[hash_at(position)];
    latest[hash_at(position)] = position + 1;
}

struct match {
    uint32_t length, distance;
};

static struct match longest_match(uint32_t position) {
    struct match best = {0};
    const uint32_t limit = TEXT_SIZE - position < LONGEST_MATCH ? TEXT_SIZE - position : LONGEST_MATCH;
    uint32_t link = limit < SHORTEST_MATCH ? 0 : latest[hash_at(position)];
    for (uint32_t probes = 0; link && position - (link - 1) < WINDOW && probes < MOST_PROBES; ++probes) {
        const uint32_t candidate = link - 1;
        uint32_t length = 0;
        while (length < limit && text[candidate + length] == text[position + length])
            ++length;
        if (length > best.length)
            best = (struct match){length, position - candidate};
        link = earlier[candidate % WINDOW];
    }
    return best;
}

/* Returns the packed size. */
static uint32_t compress(void) {
    struct bit_stream stream = {.next = packed};
    memset(latest, 0, sizeof latest);
    for (uint32_t position = 0; position < TEXT_SIZE;) {
        const struct match match = longest_match(position);
        const bool is_match = match.length >= SHORTEST_MATCH;
        put_bits(&stream, is_match, 1);
        if (is_match) {
            put_gamma(&stream, match.length - SHORTEST_MATCH + 1);
            put_bits(&stream, match.distance, WINDOW_BITS);
        } else {
            put_bits(&stream, text[position], 8);
        }
        for (const uint32_t end = position + (is_match ? match.length : 1); position < end; ++position)
            remember(position);
    }
    put_bits(&stream, 0, 7);
    return stream.next - packed;
}

static void expand(void) {
    struct bit_stream stream = {.next = packed};
    for (uint32_t position = 0; position < TEXT_SIZE;) {
        if (get_bits(&stream, 1) == 0) {
            expanded[position++] = get_bits(&stream, 8);
            continue;
        }
        const uint32_t end = position + get_gamma(&stream) + SHORTEST_MATCH - 1;
        for (const uint32_t distance = get_bits(&stream, WINDOW_BITS); position < end; ++position)
            expanded[position] = expanded[position - distance];
    }
}

static uint32_t adler32(const uint8_t* bytes, uint32_t size) {
    enum { MODULUS = 65521 };
    uint32_t low = 1, high = 0;
    for (uint32_t index = 0; index < size; ++index) {
        low = (low + bytes[index]) % MODULUS;
        high = (high + low) % MODULUS;
    }
    return high << 16 | low;
}

uint64_t compute(void) {
    uint64_t digest = 0;
    invent_vocabulary();
    for (uint32_t round = 0; round < ROUNDS; ++round) {
        invent_text();
        digest = digest_with(digest, adler32(packed, compress()));
        expand();
        expect(memcmp(text, expanded, TEXT_SIZE) == 0, "the text expands to what was compressed");
    }
    return digest;
}
