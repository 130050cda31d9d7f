/* An update to try on the drive: the stock firmware under another revision. */
#include "firmware/ssd/security/update.h"

__attribute__((used, retain)) const char firmware_revision[8] = "1.1     ";
