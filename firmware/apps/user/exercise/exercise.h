/* A program that tries out the kernel, for scenarios/files. Each exercise prints what it found, or ends the process. */
#pragma once

#include "firmware/apps/user/system.h"

#include <stdio.h>

enum { PAGE = SYSTEM_PAGE_SIZE, PAGE_WORDS = PAGE / sizeof(uint64_t), BOTH = OPEN_READ | OPEN_WRITE };

#define PASSPHRASE "open sesame"

#define EXPECT(result, expected) expect((result), (expected), #result)
#define SUCCEED(call) succeed((call), #call)

void expect(int64_t result, int64_t expected, const char* what);
int64_t succeed(int64_t result, const char* what);

/* Makes it if need be, and closes it, so that only the mapping keeps it open. */
uint64_t* map_file(const char* path, uint64_t size, int protection);

void many_files(uint64_t count, uint64_t open_at_once);
void share_a_file(uint64_t threads, uint64_t size);
void unmap_under_threads(uint64_t threads, uint64_t unused);
void change_users(uint64_t unused, uint64_t unused_too);
void measure_pages(uint64_t size, uint64_t threads);
void use_memory(uint64_t mebibytes, uint64_t unused);
void pass_bad_arguments(uint64_t random_calls, uint64_t seed);
void make_fault(const char* kind);
