/* For the agent's link: its buffers must stay clear of the programs that it runs, at AGENT_PROGRAM. */
ASSERT(image_end - image_base <= 0x1000000, "the agent does not fit below its programs");
