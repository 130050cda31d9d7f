/* Objects in the hands of processes: one writer, or any number of readers. */
#pragma once

#include "firmware/host/kernel/memory/space.h"
#include "firmware/host/kernel/pmo/pmo.h"

/* It lasts until the end of the current attempt, or for as long as it is mapped. */
struct pmo* pmo_hold(uint32_t number);
/* Calls `work` with the object to itself, and without the lock if the hart may overlap. Unless it is held, the object
 * may be gone afterwards. */
int pmo_work_on(struct pmo* pmo, void (*work)(void* pmo));

struct pmo_attachment pmo_attach(struct space* space, const struct credentials* who, const char* name, bool writes);
void pmo_psync(struct space* space, uintptr_t address);
void pmo_detach(struct space* space, uintptr_t address);
