/* The driver of FsEncr's file encryption engine. Each call returns when its command is done, or fails. */
#pragma once

#include "firmware/abi/fsencr.h"
#include "firmware/host/kernel/store/volume.h"

void engine_require_unlocked(void);
void engine_install(uint32_t handle, const uint64_t key[FSENCR_KEY_SIZE / sizeof(uint64_t)]);
void engine_remove(uint32_t handle);
void engine_on_blocks(enum fsencr_command command, uint32_t handle, struct run run);
