-- A Samsung 970 PRO of 512 GB. Its flash is as NVMeVirt describes it (Kim and others, FAST 2023). Only the cores and
-- their clock were free to be chosen; the rest of the controller is that of tlc-plain.

platform {
  name = "970-pro", base = "tlc-plain", family = "970-pro", summary = "A drive of MLC flash on PCIe 3",
  set = {
    ["pcie.link.generation"] = 3, ["pcie.link.max_payload"] = "256B",
    ["ssd.capacity"] = "512GiB", ["ssd.ftl.spare"] = 0.07, ["ssd.ftl.slc_cache"] = 0, ["ssd.buffer.kind"] = "volatile",
    ["ssd.nand.cell"] = "mlc", ["ssd.nand.page_size"] = "32KiB", ["ssd.nand.pages_per_block"] = 256,
    ["ssd.nand.channels"] = 8, ["ssd.nand.dies"] = 2, ["ssd.nand.planes"] = 1, ["ssd.nand.rate"] = "800MHz",
    ["ssd.nand.lsb.read_time"] = "30us", ["ssd.nand.msb.read_time"] = "42us",
    ["ssd.nand.lsb.program_time"] = "185us", ["ssd.nand.msb.program_time"] = "185us",
    ["ssd.cores"] = 5, ["ssd.clock"] = "500MHz",
  },
}
