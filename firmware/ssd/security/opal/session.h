/* The session manager, and the one session that it grants. */
#pragma once

#include "firmware/ssd/security/opal/tokens.h"

/* Answers the tokens of a packet that bears these session numbers. It writes nothing for one that is to be discarded.
 */
void session_answer(uint32_t number, uint32_t host_number, struct reader* request, struct writer* answer);
void session_close(void);
