/* The SSD controller as its firmware sees it.
 *
 * The hardware only moves bytes. Firmware writes the address of a job to an engine, and learns of all that happens,
 * finished jobs and new commands alike, from a queue of events. Each core has one, which drives its external interrupt.
 *
 * A *page* is always 4 KiB: the unit of the map, a slot of the buffer, and one codeword of the flash's error-correcting
 * code. A *NAND page* holds one to eight of them. */
#pragma once

#include <stdint.h>

#define SSD_CLINT 0x02000000UL
#define SSD_SYSTEM 0x10000000UL
#define SSD_FRONT_END 0x10001000UL
#define SSD_DMA 0x10002000UL
#define SSD_AES 0x10003000UL
#define SSD_FLASH 0x10004000UL
#define SSD_ACM 0x10005000UL /* only if the buffer is an access-control memory */
#define SSD_BOOT 0x10006000UL
#define SSD_KEY_STORE 0x10007000UL
#define SSD_BUFFER_TAGS 0x20000000UL
#define SSD_BUFFER 0x40000000UL
#define SSD_DRAM 0x80000000UL /* zero at power-on */

enum {
    SSD_DEVICE_SIZE = 0x1000,
    SSD_SECTOR_SIZE = 512,
    SSD_PAGE_SIZE = 4096,
    SSD_SECTORS_PER_PAGE = SSD_PAGE_SIZE / SSD_SECTOR_SIZE,
    SSD_SPARE_SIZE = 32,
    SSD_TAG_SIZE = 8, /* one for each slot, in an array with its own port; a tag's write is atomic */
    SSD_TIMEBASE_HZ = 10000000,
    SSD_MAX_NAMESPACES = 32, /* half of them spare */
    SSD_MAX_LANES = 128,
    SSD_MAX_CORES = 8,
    SSD_MAX_WORD_LINE = 256, /* pages */
};

/* So many bytes of DRAM, just beyond `dram_size`, are retained: a small reserve of energy saves them at a cut, and they
 * are back at power-on. The cut also adds the ticks since power-on to their first 64 bits. A new drive has zeros. */
enum { SSD_RETAINED_SIZE = 3 * SSD_PAGE_SIZE };

/* System control */

enum ssd_system_register {
    SSD_SYSTEM_EVENT = 0x000,  /* reading takes core 0's oldest event; 0 if there is none */
    SSD_SYSTEM_LOG = 0x008,    /* up to 8 characters, the first in the low byte; zeros are skipped */
    SSD_SYSTEM_SIGNAL = 0x010, /* a core's number above SSD_CORE_SHIFT, and a value to send it */
    SSD_SYSTEM_EVENTS = 0x040, /* as SSD_SYSTEM_EVENT, for each core */
    SSD_SYSTEM_CONFIG = 0x100, /* struct ssd_config */
};

enum { SSD_CORE_SHIFT = 60 };

/* A newline ends a line of the log, and so does this length. */
enum { SSD_LOG_LINE = 256 };

enum ssd_event_kind {
    SSD_EVENT_JOB = 1, /* detail: the job's status; value: its address */
    SSD_EVENT_COMMAND, /* detail: the submission queue; value: the command slot */
    SSD_EVENT_NOTICES, /* value: all the notices raised since the last such event */
    SSD_EVENT_SIGNAL,  /* value: what another core has sent */
};

enum ssd_notice {
    SSD_NOTICE_CONTROL = 1 << 0, /* the host wrote CC */
    SSD_NOTICE_RESET = 1 << 1,   /* the controller was reset, and its queues are gone */
    SSD_NOTICE_LINK_LOST = 1 << 2,
    SSD_NOTICE_BAD_DOORBELL = 1 << 3,
    SSD_NOTICE_BAD_DOORBELL_VALUE = 1 << 4,
};

enum { SSD_EVENT_KIND_SHIFT = 56, SSD_EVENT_DETAIL_SHIFT = 48 };
#define SSD_EVENT_VALUE_MASK ((1UL << SSD_EVENT_DETAIL_SHIFT) - 1)

enum ssd_buffer_kind { SSD_BUFFER_NONVOLATILE, SSD_BUFFER_ACM, SSD_BUFFER_VOLATILE, SSD_BUFFER_CAPACITOR };

/* At a cut, a capacitor's energy saves the tags, then a mark that they are whole, and then each slot whose tag has a
 * bit of IN_USE, followed by a mark of its own. At power-on a slot that lacks its mark holds zeros, and its tag has
 * LOST. If the tags lack theirs, and any was in use, they are all ones. */
#define SSD_TAG_IN_USE (0xffUL << 32)
#define SSD_TAG_LOST (1UL << 63)

enum ssd_encryption { SSD_ENCRYPT_NEVER, SSD_ENCRYPT_BEFORE_BUFFER, SSD_ENCRYPT_AFTER_BUFFER };

/* What the factory tells the firmware about the drive that it runs in. */
struct ssd_config {
    uint64_t dram_size;
    uint64_t idle_ticks;
    uint64_t age_ticks;
    /* Block b lies in plane b / blocks_per_plane, and neighbouring planes are on different channels. Where a block is a
     * superblock, which spans the planes of a die, those planes count as one. */
    uint32_t planes;
    uint32_t blocks_per_plane;
    uint32_t pages_per_block;
    uint32_t endurance;
    uint32_t namespaces;  /* that a new drive has */
    uint32_t spare_nsids; /* if there are any, the host may manage the namespaces */
    uint32_t pages_per_namespace;
    uint32_t free_blocks; /* that collection keeps in hand */
    uint32_t lanes;       /* blocks open for writing at once, for each stream */
    uint32_t wear_spread;
    uint32_t buffer_slots;
    uint32_t drain_above; /* slots in use */
    uint32_t serial;      /* tells the drives of one machine apart */
    uint16_t buffer_kind;
    uint16_t encryption;
    uint32_t cores;
    uint32_t command_slots;       /* with those for admin commands */
    uint32_t pages_per_program;   /* a NAND page in each plane of a block */
    uint32_t pages_per_word_line; /* as many programs as a cell has bits */
    uint32_t cache_blocks;        /* at the start of each plane, which hold one bit in a cell */
    uint32_t ecc_bits;            /* errors that are corrected in a page; zero if cells make none */
    uint32_t streams;             /* with two, what collection moves has open blocks of its own */
    uint32_t buffer_writers;      /* transfers from the host into the buffer that each core starts at once */
    uint32_t lba_size;            /* of a new drive's namespaces */
    uint16_t reads_first;
    uint16_t own_key; /* it has a share of the keys from the start, and not only after a cryptographic erase */
};

/* The blocks that a full drive's data fills, with the map that is stored beside it. Collection pads the last word line
 * that it moves out of a block, so less than a word line of garbage is no gain. */
static inline uint32_t ssd_blocks_filled(uint32_t host_pages, uint32_t pages_per_block, uint32_t pages_per_word_line) {
    const uint32_t each = pages_per_block - (pages_per_word_line - 1);
    return ((uint64_t)host_pages + host_pages / 1000 + 8 + each - 1) / each;
}

/* The blocks beyond those that collection needs if it is always to find garbage in a block that is not open. */
static inline uint32_t ssd_blocks_to_collect(uint32_t free_blocks, uint32_t open_blocks) {
    return free_blocks + open_blocks + 1;
}

/* NVMe front end. It fetches commands round robin into slots in DRAM; completing a command frees its slot. */

enum {
    SSD_QUEUE_PAIRS = 17, /* with the admin pair; there are as many MSI-X vectors */
    SSD_MAX_QUEUE_SIZE = 4096,
    SSD_ADMIN_SLOTS = 16,                     /* the first slots, so that I/O cannot crowd admin commands out */
    SSD_COMMAND_SLOTS = SSD_ADMIN_SLOTS + 64, /* by default; see `command_slots` */
    SSD_MAX_COMMAND_SLOTS = SSD_ADMIN_SLOTS + 512,
};

enum ssd_front_end_register {
    SSD_FRONT_CC = 0x00,
    SSD_FRONT_CSTS = 0x08,
    SSD_FRONT_AQA = 0x10,
    SSD_FRONT_ASQ = 0x18,
    SSD_FRONT_ACQ = 0x20,
    SSD_FRONT_SLOTS = 0x28,       /* the address of the array of slots */
    SSD_FRONT_COMPLETE = 0x30,    /* struct ssd_completion */
    SSD_FRONT_QUEUE_BASE = 0x38,  /* for the next setup */
    SSD_FRONT_QUEUE_SETUP = 0x40, /* struct ssd_queue_setup */
    SSD_FRONT_BUSY = 0x100,       /* for each submission queue, 64 bits: how many slots it holds */
};

struct ssd_completion {
    uint32_t result;
    uint16_t status;
    uint16_t slot;
};

struct ssd_queue_setup {
    uint16_t size; /* 0 deletes the queue */
    uint16_t id;
    uint16_t target; /* a submission queue's completion queue, or a completion queue's vector */
    uint8_t is_completion;
    uint8_t interrupts;
};

/* The engines */

/* Above the job's address, firmware may say whose job it is: a command's slot plus one. Only traces take notice. Above
 * that, from SSD_CORE_SHIFT, is the core that is to get the job's event. */
enum { SSD_ENGINE_SUBMIT = 0x00, SSD_SUBMIT_OWNER_SHIFT = 48 };

enum ssd_job_status {
    SSD_JOB_OK,
    SSD_JOB_INVALID,
    SSD_JOB_BUS_ERROR,
    SSD_JOB_NO_KEY,
    SSD_JOB_BLANK,
    SSD_JOB_BAD_DATA,  /* the spare area is sound, and the data is not */
    SSD_JOB_BAD_SPARE, /* a torn page: its program, or an erase, did not end well */
    SSD_JOB_BAD_BLOCK, /* the block bears the bad-block mark */
    SSD_JOB_FAILED,    /* the program or erase did not take */
    SSD_JOB_DAMAGED,   /* the page was programmed whole, and its spare area is now beyond correction */
};

enum ssd_dma_route { SSD_DMA_LOCAL, SSD_DMA_FROM_HOST, SSD_DMA_TO_HOST };
enum ssd_cipher { SSD_CIPHER_NONE, SSD_CIPHER_ENCRYPT, SSD_CIPHER_DECRYPT };

/* Copies up to a page, through the AES engine if asked; then the length must be whole sectors. */
struct ssd_dma_job {
    uint64_t source;
    uint64_t destination;
    uint64_t host_next; /* where the host's side goes on if it crosses a page boundary */
    uint64_t sector;    /* the tweak of the first sector */
    uint32_t length;
    uint8_t route;
    uint8_t cipher;
    uint8_t key_slot;
};

enum ssd_flash_operation {
    SSD_FLASH_READ,
    SSD_FLASH_READ_SPARE,
    SSD_FLASH_PROGRAM,
    SSD_FLASH_ERASE,
    SSD_FLASH_MARK_BAD,
    SSD_FLASH_SEEK, /* erase-verifies from this block to the plane's end; `page` becomes the first block that is not
                       blank, or else the status is BLANK */
};

/* What else `operation` holds. */
enum {
    SSD_FLASH_OPERATION_MASK = 0xff,
    SSD_FLASH_URGENT = 1 << 8, /* for a read: it passes the jobs that wait, and may suspend a program or an erase */
    /* The job is a list of reads in one block, or the programs of consecutive pages. It has the number of descriptors
     * that its first gives, and only the first one's operation counts. */
    SSD_FLASH_LIST = 1 << 9,
    SSD_FLASH_COUNT_SHIFT = 16,
    /* A read leaves in these bits its own status, if it is in a list, and how many bit errors it met. */
    SSD_FLASH_STATUS_SHIFT = 12,
    SSD_FLASH_STATUS_MASK = 0xf,
    SSD_FLASH_ERRORS_SHIFT = 16,
};

/* A plane carries out its jobs in the order submitted, but for urgent reads. A program is of `pages_per_program` pages
 * or a multiple. A block's pages are programmed in order, though the rest of a word line may be left out. */
struct ssd_flash_job {
    uint64_t data;
    uint32_t page; /* block * pages_per_block + the page within it */
    uint32_t operation;
    uint8_t spare[SSD_SPARE_SIZE];
};

/* AES engine. Keys cannot be read, and are lost with the power or the link. */

enum ssd_aes_register {
    SSD_AES_FORGET = 0x000,
    SSD_AES_SHARE = 0x020, /* the drive's own share of the keys, which is XORed into each; zeros at first */
    SSD_AES_KEYS = 0x100,  /* the slots of struct security_secrets; a key is taken when its last word is written */
};

/* Access-control memory. Codes cannot be read. */

enum ssd_acm_register {
    SSD_ACM_STATUS = 0x00,
    SSD_ACM_COMMAND = 0x08,
    SSD_ACM_CODE = 0x10, /* the operand of PRESENT and CHANGE, which clear it */
};

enum ssd_acm_command {
    SSD_ACM_PRESENT = 1,
    SSD_ACM_LOCK,
    SSD_ACM_CHANGE, /* only while matched, and never to the factory's code */
    SSD_ACM_ERASE,  /* wipes the cells, then restores the factory's code */
};

enum ssd_acm_status {
    SSD_ACM_MATCHED = 1 << 0,
    SSD_ACM_FACTORY = 1 << 1,
    SSD_ACM_BUSY = 1 << 2,
    SSD_ACM_REFUSED = 1 << 3, /* the last command was a change that was not made */
    SSD_ACM_TRIES_SHIFT = 8,
};

/* Key store: a few non-volatile bytes on the chip. Unlike the flash, it keeps nothing of what it held before. */

enum { SSD_KEY_STORE_SIZE = 256 };

enum ssd_key_store_register {
    SSD_KEY_STORE_RANDOM = 0x000, /* 64 fresh bits at each read */
    SSD_KEY_STORE_COMMIT = 0x008, /* any write stores what has been written to DATA, atomically */
    SSD_KEY_STORE_DATA = 0x100,   /* reads give what is stored */
};

/* Boot flash. Slot 1 has the factory's firmware, and slot 2 an update. That slot has two banks, and a download goes to
 * the one that is not in use, so replacing it is atomic. */

enum { SSD_BOOT_BANK_SIZE = 16 << 20, SSD_BOOT_SIGNATURE_SIZE = 64, SSD_FACTORY_SLOT = 1, SSD_UPDATE_SLOT = 2 };

enum ssd_boot_register {
    SSD_BOOT_RUNNING = 0x08, /* the slot that was loaded at power-on */
    SSD_BOOT_NEXT = 0x10,
    SSD_BOOT_REVISIONS = 0x20, /* 8 characters for each slot: its `firmware_revision`, or zeros if it is empty */
};

enum ssd_boot_operation {
    SSD_BOOT_DOWNLOAD, /* up to a page */
    /* Puts the first `length` bytes of the download in slot 2. The status is BAD_DATA if they are no firmware for this
     * drive, and NO_KEY if they lack the signature that it wants. */
    SSD_BOOT_REPLACE,
    SSD_BOOT_SELECT, /* the status is BLANK if the slot is empty */
};

struct ssd_boot_job {
    uint64_t source;
    uint32_t offset;
    uint32_t length;
    uint32_t operation;
    uint32_t next; /* for REPLACE and SELECT: the slot to load from now on, or zero to leave that */
};
