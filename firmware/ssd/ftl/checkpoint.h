/* Storing the map, so that recovery reads only the end of the log. A trim is made durable the same way. */
#pragma once

/* Starts a checkpoint in the background once the log has grown enough to pay for one. */
void checkpoint_if_due(void);
