/* It is a file of its own, so that a variant can have another. */
#include "firmware/ssd/security/update.h"

__attribute__((used, retain)) const char firmware_revision[8] = "1.0     ";
