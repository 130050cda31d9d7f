#pragma once

#include "firmware/abi/board.h"
#include "firmware/abi/pmo.h"
#include "models/kit/registers.hpp"
#include "models/nvdimm/persistent_memory.hpp"

namespace coffer::board {

/// Tells firmware what the board is fitted with and set up for, and when its persistent memory has recovered.
class Inventory : public kit::Device {
public:
    struct Contents {
        Bytes ram;
        std::size_t drives;
        bool dshield;
        const nvdimm::PersistentMemory* pmem;
    };

    Inventory(const sc_core::sc_module_name& name, kit::Context& context, const kit::Scope& host, const Contents& board)
        : Device(name, context) {
        const nvdimm::PersistentMemory* pmem = board.pmem;
        registers.declare({
            kit::constant("drives", INVENTORY_DRIVES, 8, board.drives),
            kit::constant("pmem size", INVENTORY_PMEM_SIZE, 8, pmem ? pmem->controller.capacity() : 0),
            kit::constant("pmem needs flush", INVENTORY_PMEM_NEEDS_FLUSH, 8, pmem && pmem->persistency.needs_flush()),
            {.name = "recovering",
             .offset = INVENTORY_RECOVERING,
             .width = 8,
             .read = [pmem](unsigned) { return pmem && !pmem->controller.is_ready(); }},
            kit::constant("ram size", INVENTORY_RAM_SIZE, 8, board.ram.count),
            kit::constant("d-shield", INVENTORY_DSHIELD, 8, board.dshield),
            kit::constant("fsencr", INVENTORY_FSENCR, 8, pmem && pmem->file_control),
        });
        if (pmem != nullptr) {
            declare_for_files(host);
            declare_for_objects({registry(), "pmo"});
        }
        if (board.drives == 0)
            return;
        const kit::Choice layer(host, "block_layer", BLOCK_LAYER_NONE, {"none", "crypt", "crypt-integrity"},
                                "What the agent's software does to blocks above its driver", kit::Shapes::storage);
        const kit::Flag load_reads(host, "load_reads", false, "A hart loads each line of a read before it is done");
        registers.declare({kit::constant("block layer", INVENTORY_BLOCK_LAYER, 8, *layer),
                           kit::constant("load reads", INVENTORY_LOAD_READS, 8, *load_reads)});
    }

    kit::RegisterBank registers{*this, "registers"};

private:
    void declare_for_files(const kit::Scope& host) {
        const kit::Param<bool> in_software(host, "files.in_software", false, {false, true},
                                           "The kernel encrypts files itself, through a page cache",
                                           kit::Shapes::storage);
        const kit::Param<Bytes> page_cache(host, "files.page_cache", 64_MiB, {64_KiB, 32_GiB},
                                           "For the plaintext of files that are encrypted in software");
        const kit::Flag one_key(host, "files.one_key", false, "All new files get the same key, not a random one each");
        const kit::Number kdf_rounds(host, "files.kdf_rounds", 4096, {1, 100'000},
                                     "Of PBKDF2, for the passphrases of a new file system");
        registers.declare({kit::constant("files in software", INVENTORY_FILES_IN_SOFTWARE, 8, *in_software),
                           kit::constant("page cache", INVENTORY_FILES_PAGE_CACHE, 8, page_cache->count),
                           kit::constant("one key", INVENTORY_FILES_ONE_KEY, 8, *one_key),
                           kit::constant("kdf rounds", INVENTORY_FILES_KDF_ROUNDS, 8, *kdf_rounds)});
    }

    void declare_for_objects(const kit::Scope& pmo) {
        const kit::Choice encryption(
            pmo, "encryption", PMO_SHADOW_PAGE, {"none", "object", "both", "shadow"},
            "What the kernel decrypts: all of an object, or a page with or without its primary", kit::Shapes::storage);
        const kit::Choice integrity(pmo, "integrity", PMO_TAGS_AT_PSYNC, {"none", "psync", "detach"},
                                    "When a changed page gets its tag", kit::Shapes::storage);
        const kit::Choice shadows(pmo, "shadows", PMO_SHADOWS_IN_RAM, {"ram", "pmem"},
                                  "Where a shadow that alone is decrypted lies; a cut leaves it in pmem",
                                  kit::Shapes::storage);
        registers.declare({kit::constant("pmo encryption", INVENTORY_PMO_ENCRYPTION, 8, *encryption),
                           kit::constant("pmo integrity", INVENTORY_PMO_INTEGRITY, 8, *integrity),
                           kit::constant("pmo shadows", INVENTORY_PMO_SHADOWS, 8, *shadows)});
    }
};

} // namespace coffer::board
