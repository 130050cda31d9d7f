/* A compute program of indirect jumps: a stack machine's interpreter, which runs three small routines of bytecode. */
#include "firmware/apps/common/compute.h"

enum { ROUNDS = 40, STACK_SIZE = 1024, MOST_CALLS = 64, LOCALS = 4, CELLS = 256, CODE_SIZE = 512 };

/* Those up to CALL have an operand of one byte. A binary operation's right operand is on top of the stack. */
enum opcode {
    PUSH,
    GET, /* a local variable */
    SET,
    JUMP, /* to a label */
    JUMP_IF_ZERO,
    CALL, /* a label; the top of the stack becomes local variable 0 */
    RETURN,
    LOAD,  /* the cell whose number is on top */
    STORE, /* to that cell, the value beneath */
    ADD,
    SUBTRACT,
    MULTIPLY,
    REMAINDER,
    SHIFT_RIGHT,
    AND,
    LESS,
    LABEL, /* for the assembler only; its operand names the place */
};

enum label {
    FIBONACCI,
    FIBONACCI_RECURSE,
    COLLATZ,
    COLLATZ_NEXT,
    COLLATZ_STEP,
    COLLATZ_EVEN,
    COLLATZ_ONE,
    COLLATZ_END,
    SORT,
    SORT_NEXT,
    SORT_SHIFT,
    SORT_PLACE,
    SORT_END,
    LABELS,
};

// clang-format off
static const uint8_t source[] = {
    /* The nth Fibonacci number, by recursion. */
    LABEL, FIBONACCI,         GET, 0, PUSH, 2, LESS, JUMP_IF_ZERO, FIBONACCI_RECURSE, GET, 0, RETURN,
    LABEL, FIBONACCI_RECURSE, GET, 0, PUSH, 1, SUBTRACT, CALL, FIBONACCI,
                              GET, 0, PUSH, 2, SUBTRACT, CALL, FIBONACCI, ADD, RETURN,

    /* The steps in which the Collatz sequences from 1 to n reach 1. Local 1 is the term, and 2 the count. */
    LABEL, COLLATZ,           PUSH, 0, SET, 2,
    LABEL, COLLATZ_NEXT,      GET, 0, JUMP_IF_ZERO, COLLATZ_END, GET, 0, SET, 1,
    LABEL, COLLATZ_STEP,      PUSH, 1, GET, 1, LESS, JUMP_IF_ZERO, COLLATZ_ONE, GET, 2, PUSH, 1, ADD, SET, 2,
                              GET, 1, PUSH, 1, AND, JUMP_IF_ZERO, COLLATZ_EVEN,
                              GET, 1, PUSH, 3, MULTIPLY, PUSH, 1, ADD, SET, 1, JUMP, COLLATZ_STEP,
    LABEL, COLLATZ_EVEN,      GET, 1, PUSH, 1, SHIFT_RIGHT, SET, 1, JUMP, COLLATZ_STEP,
    LABEL, COLLATZ_ONE,       GET, 0, PUSH, 1, SUBTRACT, SET, 0, JUMP, COLLATZ_NEXT,
    LABEL, COLLATZ_END,       GET, 2, RETURN,

    /* The median of 255 numbers drawn from the seed n, by insertion. Local 1 is their count, and 2 the gap. */
    LABEL, SORT,              PUSH, 0, SET, 1,
    LABEL, SORT_NEXT,         GET, 1, PUSH, 255, LESS, JUMP_IF_ZERO, SORT_END, GET, 1, SET, 2,
                              GET, 0, PUSH, 75, MULTIPLY, PUSH, 74, ADD,
                              PUSH, 251, PUSH, 241, MULTIPLY, REMAINDER, SET, 0,
    LABEL, SORT_SHIFT,        GET, 2, JUMP_IF_ZERO, SORT_PLACE, GET, 2, PUSH, 1, SUBTRACT, LOAD, SET, 3,
                              GET, 0, GET, 3, LESS, JUMP_IF_ZERO, SORT_PLACE,
                              GET, 3, GET, 2, STORE, GET, 2, PUSH, 1, SUBTRACT, SET, 2, JUMP, SORT_SHIFT,
    LABEL, SORT_PLACE,        GET, 0, GET, 2, STORE, GET, 1, PUSH, 1, ADD, SET, 1, JUMP, SORT_NEXT,
    LABEL, SORT_END,          PUSH, 127, LOAD, RETURN,
};
// clang-format on

static uint8_t code[CODE_SIZE];
static const uint8_t* labels[LABELS];
static int64_t cells[CELLS];

static void assemble(void) {
    uint8_t* end = code;
    for (const uint8_t* next = source; next < source + sizeof source;) {
        const enum opcode opcode = *next++;
        if (opcode == LABEL) {
            labels[*next++] = end;
            continue;
        }
        *end++ = opcode;
        if (opcode <= CALL)
            *end++ = *next++;
    }
}

struct frame {
    const uint8_t* caller;
    int64_t locals[LOCALS];
};

static int64_t interpret(enum label routine, int64_t argument) {
    static int64_t stack[STACK_SIZE];
    static struct frame frames[MOST_CALLS];
    int64_t* top = stack;
    struct frame* frame = frames;
    frame->locals[0] = argument;
    for (const uint8_t* pc = labels[routine];;) {
        switch (*pc++) {
        case PUSH:
            *++top = *pc++;
            break;
        case GET:
            *++top = frame->locals[*pc++];
            break;
        case SET:
            frame->locals[*pc++] = *top--;
            break;
        case JUMP:
            pc = labels[*pc];
            break;
        case JUMP_IF_ZERO:
            pc = *top-- == 0 ? labels[*pc] : pc + 1;
            break;
        case CALL:
            expect(++frame < frames + MOST_CALLS, "the calls fit their stack");
            frame->caller = pc + 1;
            frame->locals[0] = *top--;
            pc = labels[*pc];
            break;
        case RETURN:
            if (frame == frames)
                return *top;
            pc = (frame--)->caller;
            break;
        case LOAD:
            *top = cells[(uint64_t)*top % CELLS];
            break;
        case STORE:
            cells[(uint64_t)top[0] % CELLS] = top[-1];
            top -= 2;
            break;
        case ADD:
            --top, top[0] += top[1];
            break;
        case SUBTRACT:
            --top, top[0] -= top[1];
            break;
        case MULTIPLY:
            --top, top[0] *= top[1];
            break;
        case REMAINDER:
            --top, top[0] %= top[1];
            break;
        case SHIFT_RIGHT:
            --top, top[0] >>= top[1];
            break;
        case AND:
            --top, top[0] &= top[1];
            break;
        case LESS:
            --top, top[0] = top[0] < top[1];
            break;
        default:
            expect(false, "every opcode is known");
        }
    }
}

uint64_t compute(void) {
    uint64_t digest = 0;
    assemble();
    expect(interpret(FIBONACCI, 10) == 55, "the tenth Fibonacci number is 55");
    for (uint32_t round = 0; round < ROUNDS; ++round) {
        digest = digest_with(digest, interpret(FIBONACCI, 22 + round % 3));
        digest = digest_with(digest, interpret(COLLATZ, 1000 + round));
        for (uint32_t sort = 0; sort < 3; ++sort)
            digest = digest_with(digest, interpret(SORT, (int64_t)(next_random() % 50000)));
    }
    return digest;
}
