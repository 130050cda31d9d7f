/* Drives the registers of FsEncr's engine, one command at a time. */
#include "fsencr_private.h"

#include <linux/iopoll.h>
#include <linux/mod_devicetable.h>
#include <linux/mutex.h>
#include <linux/platform_device.h>

static void __iomem* registers;
static DEFINE_MUTEX(command_lock);

bool fsencr_has_engine(void) {
    return registers;
}

static int error_of(enum fsencr_status status) {
    switch (status) {
    case FSENCR_DONE:
        return 0;
    case FSENCR_LOCKED:
        return -EACCES;
    case FSENCR_FULL:
        return -ENFILE;
    default:
        return -EIO;
    }
}

/* The engine has no interrupt. It is polled ever less often, as a command may take a microsecond or a millisecond. */
static int execute(enum fsencr_command command, u32 handle) {
    u64 status;
    writeq(handle, registers + FSENCR_HANDLE);
    mb(); /* Lines that were flushed must have reached the controller. */
    writeq(command, registers + FSENCR_COMMAND);
    for (unsigned long waited = 0, pause; (status = readq(registers + FSENCR_STATUS)) == FSENCR_BUSY; waited += pause) {
        pause = min(200 + waited / 8, 10 * NSEC_PER_USEC + 0UL);
        ndelay(pause);
    }
    return error_of(status);
}

int fsencr_install(u32 handle, const u64 key[FSENCR_KEY_SIZE / sizeof(u64)]) {
    guard(mutex)(&command_lock);
    for (size_t word = 0; word < FSENCR_KEY_SIZE / sizeof(u64); ++word)
        writeq(key[word], registers + FSENCR_KEY + word * sizeof(u64));
    return execute(FSENCR_INSTALL, handle);
}

int fsencr_remove(u32 handle) {
    guard(mutex)(&command_lock);
    return execute(FSENCR_REMOVE, handle);
}

int fsencr_on_pages(enum fsencr_command command, u32 handle, unsigned long page, unsigned long count) {
    int error = 0;
    for (unsigned long done = 0; done < count && !error; done += FSENCR_MOST_PAGES) {
        guard(mutex)(&command_lock);
        writeq(page + done, registers + FSENCR_PAGE);
        writeq(min_t(unsigned long, count - done, FSENCR_MOST_PAGES), registers + FSENCR_PAGES);
        error = execute(command, handle);
    }
    return error;
}

static int probe(struct platform_device* device) {
    void __iomem* mapped = devm_platform_ioremap_resource(device, 0);
    if (IS_ERR(mapped))
        return PTR_ERR(mapped);
    registers = mapped;
    /* No file has this handle, so the command only shows whether the boot ROM has unlocked the engine. */
    if (fsencr_remove(U32_MAX) == -EACCES)
        dev_warn(&device->dev, "the engine is locked, so its files cannot be opened\n");
    else
        dev_info(&device->dev, "the engine encrypts fscrypt's files on ext4 with -o dax\n");
    return 0;
}

static const struct of_device_id matches[] = {{.compatible = "coffer,fsencr"}, {}};

static struct platform_driver driver = {
    .probe = probe,
    .driver = {.name = "fsencr", .of_match_table = matches, .suppress_bind_attrs = true},
};

/* Before the pmem driver, which asks whether there is an engine. */
static int __init start(void) {
    return platform_driver_register(&driver);
}
subsys_initcall(start);
