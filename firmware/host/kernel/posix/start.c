#include "firmware/host/kernel/posix/start.h"

#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/devices.h"

#include <string.h>

/* Between the stacks of the kernel's own threads and the mappings, with as much unmapped above it. */
#define STACK_TOP (USER_MAPPINGS - POSIX_STACK_SIZE)

enum { AT_NULL, AT_PHDR = 3, AT_PHENT, AT_PHNUM, AT_PAGESZ, AT_ENTRY = 9, AT_UID = 11, AT_EUID, AT_GID, AT_EGID };
enum { AT_SECURE = 23, AT_RANDOM = 25 };

static const char variable_mark[] = "env:";

struct elf_header {
    uint8_t before[32];
    uint64_t phoff;
    uint8_t between[14];
    uint16_t phentsize, phnum;
};

/* It is filled from the top down. */
struct stack {
    struct space* space;
    uintptr_t pointer;
};

static uintptr_t push(struct stack* stack, const void* bytes, size_t size) {
    stack->pointer -= size;
    copy_to_user(stack->space, stack->pointer, bytes, size);
    return stack->pointer;
}

static const char* skip(const char* text, uint32_t count) {
    while (count-- > 0)
        text += strlen(text) + 1;
    return text;
}

/* The arguments that come first after the program's name, and have the mark, are its environment. */
static uint32_t count_variables(const char* arguments, uint32_t count) {
    uint32_t variables = 0;
    while (variables + 1 < count && strncmp(arguments = skip(arguments, 1), variable_mark, strlen(variable_mark)) == 0)
        ++variables;
    return variables;
}

static void push_auxiliary_vector(struct stack* stack, const struct user_program* program, uintptr_t random) {
    struct elf_header elf;
    copy_from_user(stack->space, &elf, program->elf_header, sizeof elf);
    const uint64_t pairs[][2] = {
        {AT_PHDR, program->elf_header + elf.phoff},
        {AT_PHENT, elf.phentsize},
        {AT_PHNUM, elf.phnum},
        {AT_PAGESZ, PAGE_SIZE},
        {AT_ENTRY, program->entry},
        {AT_UID, ORDINARY_USER},
        {AT_EUID, ORDINARY_USER},
        {AT_GID, ORDINARY_USER},
        {AT_EGID, ORDINARY_USER},
        {AT_SECURE, false},
        {AT_RANDOM, random},
        {AT_NULL, 0},
    };
    push(stack, pairs, sizeof pairs);
}

static void put_word(struct stack* stack, uint64_t index, uint64_t word) {
    copy_to_user(stack->space, stack->pointer + index * sizeof word, &word, sizeof word);
}

/* From the stack pointer up: argc, argv, envp, the auxiliary vector, and what those point to. The stack is new, so the
 * null pointers that end argv and envp are there already. */
static uintptr_t make_stack(struct space* space, const struct user_program* program, const char* arguments) {
    space_map(space, STACK_TOP - POSIX_STACK_SIZE, POSIX_STACK_SIZE, PAGE_READ | PAGE_WRITE, NULL, 0);
    struct stack stack = {space, STACK_TOP};
    uint64_t seed[2];
    random_words(seed, 2);
    const uintptr_t random = push(&stack, seed, sizeof seed);
    const uint32_t count = program->argument_count, variables = count_variables(arguments, count);
    const uintptr_t texts = push(&stack, arguments, skip(arguments, count) - arguments);

    const uint64_t argc = count - variables, words = 1 + count + 2;
    stack.pointer = (stack.pointer & -16UL) - words % 2 * sizeof(uint64_t);
    push_auxiliary_vector(&stack, program, random);
    stack.pointer -= words * sizeof(uint64_t);
    put_word(&stack, 0, argc);
    const char* next = arguments;
    for (uint32_t index = 0; index < count; ++index, next = skip(next, 1)) {
        const uintptr_t text = texts + (next - arguments);
        if (index == 0 || index > variables)
            put_word(&stack, 1 + (index == 0 ? 0 : index - variables), text);
        else
            put_word(&stack, 1 + argc + index, text + strlen(variable_mark));
    }
    return stack.pointer;
}

uintptr_t posix_start(struct process* process, const struct user_program* program, const char* arguments) {
    uintptr_t end = 0;
    for (uint32_t index = 0; index < program->segment_count; ++index)
        end = most(end, pages_in(program->segments[index].address + program->segments[index].memory_size) * PAGE_SIZE);
    process->is_posix = true;
    process->posix = (struct posix_state){.heap_start = end, .heap_end = end, .umask = 022};
    for (uint32_t stream = 0; stream < 3; ++stream)
        descriptor_fill(&process->descriptors, descriptor_find(&process->descriptors, 0), &console.object,
                        OPEN_READ | OPEN_WRITE);
    return make_stack(&process->space, program, arguments);
}
