/* Tiled multiplication of two square matrices of 32-bit words, which lie in one object with their product. A tile is
 * 32 by 32, and so one page. See docs/pmo-programs.md. */
#include "firmware/apps/pmo/objects.h"
#include "firmware/runtime/hash.h"

enum { SIDE = 32, MOST_TILES = 128 };
enum matrix { LEFT, RIGHT, PRODUCT, MATRICES };

struct tile {
    uint32_t at[SIDE][SIDE];
};

static struct parameter order = {"ORDER", true, 1, MOST_TILES, 0};
static struct parameter sessions = {"SESSIONS", true, 0, UINT32_MAX, 0};
static struct parameter tiles = {"tiles", false, 1, (uint64_t)MOST_TILES* MOST_TILES, 1};

static struct tile* tile_of(struct tile* object, enum matrix matrix, uint64_t row, uint64_t column) {
    return object + (matrix * order.value + row) * order.value + column;
}

static uint32_t element(enum matrix matrix, uint64_t row, uint64_t column) {
    return hash_word((uint64_t)matrix << 32 | row << 16 | column);
}

static void create(void) {
    object_replace(benchmark_name, MATRICES * order.value * order.value * sizeof(struct tile));
    struct tile* object = object_attach(benchmark_name, FOR_WRITING);
    for (enum matrix matrix = LEFT; matrix < MATRICES; ++matrix)
        for (uint64_t row = 0; row < order.value * SIDE; ++row)
            for (uint64_t column = 0; column < order.value * SIDE; ++column)
                tile_of(object, matrix, row / SIDE, column / SIDE)->at[row % SIDE][column % SIDE] =
                    matrix == PRODUCT ? 0 : element(matrix, row, column);
    object_psync(object);
    object_detach(object);
}

static void multiply_and_add(struct tile* restrict sum, const struct tile* left, const struct tile* right) {
    for (unsigned row = 0; row < SIDE; ++row) {
        for (unsigned column = 0; column < SIDE; ++column) {
            uint32_t total = sum->at[row][column];
#pragma GCC unroll 32
            for (unsigned step = 0; step < SIDE; ++step)
                total += left->at[row][step] * right->at[step][column];
            sum->at[row][column] = total;
        }
    }
}

static void compute(struct tile* object, uint64_t row, uint64_t column) {
    struct tile* product = tile_of(object, PRODUCT, row, column);
    *product = (struct tile){0};
    for (uint64_t step = 0; step < order.value; ++step)
        multiply_and_add(product, tile_of(object, LEFT, row, step), tile_of(object, RIGHT, step, column));
}

/* One element of each tile, the long way. */
static void check(uint64_t count) {
    struct tile* object = object_attach(benchmark_name, FOR_READING);
    for (uint64_t tile = 0; tile < count && tile < order.value * order.value; ++tile) {
        const uint64_t row = tile / order.value * SIDE + tile % SIDE, column = tile % order.value * SIDE + 7;
        uint32_t total = 0;
        for (uint64_t step = 0; step < order.value * SIDE; ++step)
            total += element(LEFT, row, step) * element(RIGHT, step, column);
        if (tile_of(object, PRODUCT, row / SIDE, column / SIDE)->at[row % SIDE][column % SIDE] != total)
            benchmark_fail("the product is wrong at %lu, %lu; was it created with this order?", row, column);
    }
    object_detach(object);
}

static void multiply(void) {
    uint64_t done = 0;
    measure_begin();
    for (uint64_t session = 0; session < sessions.value; ++session) {
        struct tile* object = object_attach(benchmark_name, FOR_WRITING);
        for (const uint64_t end = done + tiles.value; done < end; ++done)
            compute(object, done / order.value % order.value, done % order.value);
        object_psync(object);
        object_detach(object);
    }
    measure_end();
    check(done);
}

int main(int argc, char** argv) {
    static const struct command commands[] = {
        {"create", create, {&order}}, {"multiply", multiply, {&order, &sessions, &tiles}}, {NULL, NULL, {NULL}}};
    return benchmark_main(commands, argc, argv);
}
