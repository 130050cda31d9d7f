# `../build` copies this folder to drivers/coffer in the kernel's source, with firmware/abi/fsencr.h as abi.h.
ccflags-y += -I $(srctree)/fs
obj-y += aes.o sha256.o fsencr_engine.o fsencr_memory.o fsencr_keys.o fsencr_ext4.o
ccflags-y += -Werror
