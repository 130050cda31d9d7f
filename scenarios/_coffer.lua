---@meta
-- The calls that a scenario has, for the Lua language server. docs/scenarios.md says more of each. Nothing runs this
-- file; common/manual.lua checks its calls and their options against the program's.

---@alias coffer.Time number|string Nanoseconds, or with a unit: "25us"
---@alias coffer.Size integer|string Bytes, or with a unit: "32KiB"
---@alias coffer.Setting string|number|boolean
---@alias coffer.Metrics table<string, number>
---@alias coffer.Cell number|string|nil
---@alias coffer.Medium "flash"|"buffer"|"nvdimm"|"ram"|"nvram"|string Of further drives: "flash1" and so on

---@alias coffer.Needs string|string[] Capabilities that must all be there; "not NAME" is one that must not

---@alias coffer.Opcode integer
---| "read" | "write" | "flush" | "write_zeroes" | "dataset_management" | "identify" | "get_log_page" | "get_features"
---| "set_features" | "abort" | "async_event" | "format" | "security_send" | "security_receive" | "create_sq"
---| "create_cq" | "delete_sq" | "delete_cq" | "write_uncorrectable" | "compare" | "verify" | "copy"
---| "firmware_commit" | "firmware_download" | "self_test" | "sanitize"

-- Scenarios

---@class coffer.Run
---@field platform string
---@field family string The name of its baseline, or empty
---@field capabilities table<string, true> Of the machine as it was built
---@field metrics coffer.Metrics
---@field parameters table<string, string>
---@field sweep table<string, string> Its point of the sweep

---@class coffer.Scenario
---@field name? string By default the file's
---@field platforms? string[] The default for -p: names or platform files; without it, all
---@field needs? coffer.Needs It runs on all platforms that meet them; with `platforms`, on those and the added ones
---@field set? table<string, coffer.Setting> Parameters
---@field sweep? table<string, coffer.Setting[]> A grid of parameters; "a+b" moves two together
---@field fast_forward? boolean It is loosely timed up to sim.measure() or the guest's first mark
---@field tags? string[]
---@field run fun(platform: string) Once for each platform and point, on a new machine
---@field compare? fun(runs: table<string|integer, coffer.Run>) Once, if all runs passed

---Declares a scenario, as the file loads.
---@param fields coffer.Scenario
function scenario(fields) end

---Gives tags to each scenario that follows in the file.
---@param names string[]
function tags(names) end

-- Platforms

---@class coffer.Platform
---@field name string Letters, digits, "-", "_" and "."
---@field summary? string One line, for `coffer list`
---@field base? string The platform that it is a copy of: a name, "FILE.lua" or "FILE.lua:NAME"
---@field host? string The platform whose cores, caches and RAM it takes
---@field drive? string The platform whose SSD, link and SSD firmware it takes
---@field pmem? string The platform whose persistent memory it takes, with its protection
---@field files? string The platform whose encryption of files it takes
---@field objects? string The platform whose protection of persistent memory objects it takes
---@field additions? string[] Further hardware, such as "dshield"
---@field set? table<string, coffer.Setting> Parameters
---@field ssd_firmware? string An ELF file, relative to the platform file
---@field family? string A platform of the family that it joins, its own name to begin one, or "" for none
---@field capabilities? table<string|integer, string|boolean> Names that it has, and `NAME = false` for those it lacks

---Declares a platform. Only in a platform file; see docs/platforms.md.
---@param fields coffer.Platform
function platform(fields) end

---Also in a platform file, and as a file loads.
catalog = {}

---The names of the platforms that meet the needs.
---@param needs coffer.Needs
---@param among? string[] By default, all that `coffer list` shows
---@return string[]
function catalog.having(needs, among) end

---The given names, and then those of the platforms that meet the needs and do not come with Coffer.
---@param needs coffer.Needs
---@param names string[]
---@return string[]
function catalog.sample(needs, names) end

---The names of all the platforms in this one's family, with the baseline first.
---@param name string
---@return string[]
function catalog.family(name) end

---@class coffer.Entry
---@field name string
---@field summary string
---@field family string The name of its baseline, or empty
---@field baseline? string The unprotected platform of its family
---@field stock boolean Whether it comes with Coffer
---@field capabilities table<string, true>
---@field settings table<string, string> Those that it sets; all other parameters have their defaults

---@param name string
---@return coffer.Entry
function catalog.platform(name) end

-- report

---Only within `compare`.
report = {}

---@class coffer.Table
---@field title string
---@field columns (string|number)[]
---@field chart? "bars"|"lines" How the report draws it; by default it does not
---@field unit? string Of the cells

---@class coffer.RowOptions
---@field plotted? boolean With false, the chart leaves the row out

---@alias coffer.Cells table<string|number, coffer.Cell>|fun(column: any): coffer.Cell

---Prints a table and keeps it for the results. Returns what adds a row.
---@param fields coffer.Table
---@return fun(label: string, cells: coffer.Cells, options?: coffer.RowOptions)
function report.table(fields) end

---@class coffer.Figure
---@field id string
---@field paper string
---@field figure string What it is of
---@field published number
---@field unit "percent"|"ratio"|"time ratio"
---@field ours? number With the timing of the paper's own model; left out if it could not be measured
---@field sound? number With the timing of the sound design
---@field scale string At which it was measured
---@field note? string

---Records a number that a paper measured beside ours, with the error. It never fails the run.
---@param fields coffer.Figure
function report.figure(fields) end

---@class coffer.Claim
---@field kind? "trend"|"structure" Each kind is counted apart
---@field paper string
---@field claim string
---@field published string
---@field ours string
---@field tolerance string
---@field reproduced boolean
---@field scale string At which it was measured
---@field cause? string Required if it is not reproduced

---Records a published claim beside what was measured. It never fails the run.
---@param fields coffer.Claim
function report.claim(fields) end

-- host

---The host's NVMe driver and its programs. Blocks are 512 bytes by default.
host = {}

---@class coffer.BlockOptions
---@field nsid? integer 1 by default
---@field key? integer A key slot
---@field fua? boolean
---@field hart? integer From 0
---@field drive? integer From 0

---@param lba integer
---@param bytes string Whole blocks
---@param options? coffer.BlockOptions
function host.write(lba, bytes, options) end

---@param lba integer
---@param blocks integer
---@param options? coffer.BlockOptions
---@return string
function host.read(lba, blocks, options) end

---@param lba integer
---@param blocks integer
---@param options? coffer.BlockOptions
function host.trim(lba, blocks, options) end

---@param options? coffer.BlockOptions
function host.flush(options) end

---The size of a namespace.
---@return integer
function host.blocks() end

---The size of a namespace's blocks, in bytes.
---@param options? coffer.BlockOptions
---@return integer
function host.block_size(options) end

---Leaves the drives full and aged, unmeasured.
---@param state "steady"|"written"|"none"
function host.precondition(state) end

---@class coffer.Command
---@field opcode coffer.Opcode
---@field admin? boolean For an opcode that is a number
---@field lba? integer
---@field blocks? integer By default the length of data
---@field fua? boolean
---@field nsid? integer
---@field key? integer
---@field hart? integer
---@field drive? integer
---@field flags? integer
---@field cdw10? integer
---@field cdw11? integer
---@field cdw12? integer
---@field cdw13? integer
---@field cdw14? integer
---@field cdw15? integer
---@field data? string Bytes for the drive
---@field length? integer Of the buffer
---@field data_offset? integer Where the buffer starts within its page
---@field list_offset? integer Likewise for the PRP list
---@field prp1? integer For a command without a buffer
---@field prp2? integer
---@field may_fail? boolean Then host.wait returns a bad status, and raises no error

---Starts any NVMe command.
---@param command coffer.Command
---@return integer handle
function host.submit(command) end

---@class coffer.Completion
---@field status integer
---@field result integer
---@field data string
---@field latency number In nanoseconds

---@param handle integer
---@return coffer.Completion
---@overload fun() Waits for all
function host.wait(handle) end

---Runs a fio job, and returns its own io.* metrics.
---@param job table<string, coffer.Setting> fio's options
---@return coffer.Metrics
function host.fio(job) end

---@class coffer.ReplayOptions
---@field format? string As --format
---@field unit? string As --unit
---@field columns? string As --columns: "time:us,device,op,offset:sectors,size:bytes"
---@field placement? "apart"|"mqsim" As --placement
---@field clock? string Of a memory trace's cycles: "1GHz"
---@field warmup? integer Requests that are not measured
---@field runtime? string As --runtime
---@field requests? integer As --requests
---@field job_runtime? string As --job-runtime
---@field section? string As --section

---Replays a job file or a trace, of blocks or of memory, and returns its own metrics.
---@param path string Looked for beside the script first
---@param options? coffer.ReplayOptions
---@return coffer.Metrics
function host.replay(path, options) end

---Runs a program, which must return 0.
---@param program string An ELF file, or the name of one that comes with Coffer
---@param ... coffer.Setting
---@return string printed
function host.exec(program, ...) end

---Writes a raw disk image to the drive, unmeasured.
---@param path string
---@param options? coffer.BlockOptions
---@return integer size
function host.import(path, options) end

---@param path string
---@param size coffer.Size
---@param options? coffer.BlockOptions
function host.export(path, size, options) end

---@class coffer.Boot
---@field firmware? string Required, but for linux.boot
---@field kernel? string
---@field initrd? string
---@field append? string The kernel's command line
---@field files? table<string, string> For the initramfs, by their paths there
---@field aia? boolean Offers the APLIC and the IMSICs in place of the PLIC

---Cycles the power, and runs other software in the agent's place.
---@param fields coffer.Boot
function host.boot(fields) end

---A controller reset, which aborts what is in flight.
function host.reset() end

---An orderly NVMe shutdown.
function host.shut_down() end

-- console and linux

---The UART of what host.boot has started.
console = {}

---@param text string
function console.type(text) end

---Returns what was printed since the last wait, up to the end of `text`.
---@param text string
---@param timeout? coffer.Time
---@return string
function console.wait(text, timeout) end

---Waits for the finisher, and cuts the power.
---@param timeout? coffer.Time
---@return integer status
---@return string printed
function console.wait_for_end(timeout) end

---What `./dev linux` has built.
linux = {}

---Waits for the shell, unmeasured.
---@param fields? coffer.Boot
---@return string log
function linux.boot(fields) end

---Runs a line of the shell, whose status must be 0.
---@param command string
---@param timeout? coffer.Time
---@return string printed
function linux.run(command, timeout) end

---Skips the run if Linux has not been built.
function linux.require() end

-- debian

---The guest that `./dev debian` has built.
debian = {}

---@class coffer.Debian
---@field share? string A folder that the guest may change, at /share; by default it can read the scenario's
---@field kernel? string An image, or "patched" for that of `./dev linux`
---@field append? string More for the kernel's command line
---@field guest? string The folder of another guest

---Cycles the power, and waits until the guest is ready. That is not measured.
---@param options? coffer.Debian
function debian.boot(options) end

---Skips the run if the guest, or its kernel, has not been built.
---@param options? coffer.Debian
function debian.require(options) end

---@class coffer.DebianCommand
---@field input? string Its standard input
---@field status? integer That it must end with; by default 0
---@field timeout? coffer.Time

---Runs a command of `sh`, in /share.
---@param command string
---@param options? coffer.DebianCommand
---@return string output
---@return string errors
function debian.run(command, options) end

---What the latest command has printed, even if a cut broke it off.
---@return string output
---@return string errors
function debian.printed() end

---Ends all processes, unmounts, shuts the drives down and switches off.
function debian.shut_down() end

-- pmem

---Raw persistent memory, through a hart and its caches. Offsets are in bytes.
pmem = {}

---@class coffer.MemoryOptions
---@field hart? integer
---@field file? boolean Sets FsEncr's DF bit, which counts as tampering

---By default it is not durable yet.
---@param offset integer
---@param bytes string
---@param options? coffer.MemoryOptions
function pmem.store(offset, bytes, options) end

---@param offset integer
---@param size integer
---@param options? coffer.MemoryOptions
---@return string
function pmem.load(offset, size, options) end

---cbo.clean of each line, and a fence.
---@param offset integer
---@param size integer
---@param options? coffer.MemoryOptions
function pmem.persist(offset, size, options) end

---The same with cbo.flush.
---@param offset integer
---@param size integer
---@param options? coffer.MemoryOptions
function pmem.evict(offset, size, options) end

---@return integer
function pmem.size() end

---Erases all of persistent memory, however damaged, with its files and objects. It then has a new key.
function pmem.format() end

---Puts a raw image at the start of blank persistent memory, durably and unmeasured.
---@param path string
function pmem.import(path) end

---@class coffer.Traffic
---@field span? coffer.Size
---@field offset? coffer.Size Where the span starts
---@field order? "random"|"sequential"
---@field offsets? integer[] Instead of a span
---@field count? integer Places that each thread visits; by default as many as it has
---@field size? coffer.Size At each place; 64 by default
---@field writes? number The chance that a place is written; 0 by default
---@field depth? integer Lines that each thread has in flight; 16 by default
---@field idle? coffer.Time That a thread waits after it has issued each place
---@field threads? integer Each has an equal part of the span; 1 by default
---@field slices? integer Queues in which the lines of several threads wait for memory; 24 by default

---Non-temporal accesses and a fence. Returns their own mem.* metrics, and time_ns.
---@param fields coffer.Traffic
---@return coffer.Metrics
function pmem.traffic(fields) end

-- file

---System calls on the kernel's file system. What they change is durable when they return.
file = {}

---@class coffer.Caller
---@field user? integer 1000 by default; 0 is the administrator
---@field group? integer By default the user's number
---@field mode? string Of what is created, in octal digits: "644"

---Creates the file if need be.
---@param path string
---@param offset integer
---@param bytes string
---@param passphrase string
---@param options? coffer.Caller
function file.write(path, offset, bytes, passphrase, options) end

---@param path string
---@param offset integer
---@param size integer
---@param passphrase string
---@param options? coffer.Caller
---@return string
function file.read(path, offset, size, passphrase, options) end

---@param path string
---@param size integer
---@param passphrase string
---@param options? coffer.Caller
function file.truncate(path, size, passphrase, options) end

---@param from string
---@param to string
---@param passphrase string
---@param options? coffer.Caller
function file.copy(from, to, passphrase, options) end

---@param path string A file, or an empty directory
---@param options? coffer.Caller
function file.remove(path, options) end

---@param from string
---@param to string Is replaced
---@param options? coffer.Caller
function file.rename(from, to, options) end

---@param path string
---@param options? coffer.Caller
function file.mkdir(path, options) end

---@param path string
---@param options? coffer.Caller
---@return string[] names In order
function file.list(path, options) end

---@class coffer.FileStatus
---@field size integer
---@field mode string
---@field user integer
---@field group integer
---@field handle integer Of its key
---@field directory boolean
---@field pages table<integer, integer> The offset in persistent memory of each page, from 1; nil for a hole

---@param path string
---@param options? coffer.Caller
---@return coffer.FileStatus
function file.stat(path, options) end

---@param path string
---@param mode string Octal digits
---@param options? coffer.Caller
function file.chmod(path, mode, options) end

---@param path string
---@param user integer
---@param group integer
---@param options? coffer.Caller
function file.chown(path, user, group, options) end

---Gives a file that is not open a new key.
---@param path string
---@param passphrase string
---@param new_passphrase? string
---@param options? coffer.Caller
---@overload fun(path: string, passphrase: string, options: coffer.Caller)
function file.rekey(path, passphrase, new_passphrase, options) end

---@class coffer.OpenOptions: coffer.Caller
---@field create? boolean True by default, unless it is read_only
---@field read_only? boolean

---@param path string
---@param passphrase string
---@param options? coffer.OpenOptions
---@return coffer.File
function file.open(path, passphrase, options) end

---Fails if the file system is inconsistent.
---@return { files: integer, directories: integer, objects: integer, used_blocks: integer, free_blocks: integer }
function file.check() end

function file.format() end

---@class coffer.File
local File = {}

---@param offset integer
---@param size integer
---@return string
function File:read(offset, size) end

---@param offset integer
---@param bytes string
function File:write(offset, bytes) end

---@param size integer
function File:truncate(size) end

---Through a mapping.
---@param offset integer
---@param size integer
---@return string
function File:load(offset, size) end

---Through a mapping. It is not durable yet.
---@param offset integer
---@param bytes string
function File:store(offset, bytes) end

---Makes the stores of a range durable.
---@param offset integer
---@param size integer
function File:persist(offset, size) end

---Makes all stores durable.
function File:sync() end

function File:close() end

-- pmo

---Persistent memory objects. A key is any passphrase.
pmo = {}

---@param name string
---@param size coffer.Size
---@param key string
---@param options? coffer.Caller
function pmo.create(name, size, key, options) end

---@param name string
---@param options? coffer.Caller
function pmo.destroy(name, options) end

---@class coffer.AttachOptions: coffer.Caller
---@field read_only? boolean Shares it with other readers

---@param name string
---@param key string
---@param options? coffer.AttachOptions
---@return coffer.Object
function pmo.attach(name, key, options) end

---Where the parts of a page are in persistent memory.
---@param name string
---@param offset integer
---@return { primary: integer, shadow: integer, record: integer, tag: integer }
function pmo.locate(name, offset) end

---@class coffer.Object
---@field address integer
---@field size integer
---@field unverified integer Pages whose tags were put off when the power failed
local Object = {}

---@param offset integer
---@param size integer
---@return string
function Object:load(offset, size) end

---@param offset integer
---@param bytes string
function Object:store(offset, bytes) end

---Makes all stores since the last one durable, as one.
function Object:psync() end

---Discards the stores since the last psync.
function Object:detach() end

-- power

power = {}

function power.cut() end

---Returns when the host has booted, and its devices have recovered.
function power.on() end

function power.cycle() end

---@class coffer.Cut
---@field after? coffer.Time
---@field symbol? string A function of the SSD's firmware, the host's or its kernel's
---@field change? integer The nth cut point from now

---Arms a cut, by one of the three fields. The call that it interrupts raises "the power was cut".
---@param fields coffer.Cut
function power.cut_at(fields) end

---@class coffer.Exploration
---@field work fun() Runs once
---@field check fun(): string|boolean|nil Runs after each cut. It fails by an error, or by returning false.
---@field recover? fun() Runs after each boot, before check
---@field one_in? integer Tries one in so many points
---@field second_one_in? integer Cuts again at one in so many points of the boot and of recover
---@field unfenced_one_in? integer Tries one in so many outcomes for unfenced lines; by default as one_in
---@field media_writes? boolean Makes these cut points too

---Tries a cut at every cut point of some work.
---@param fields coffer.Exploration
---@return integer points
---@return table<string, integer> outcomes How often check returned each string
---@return table<string, integer> kinds The points, by kind
---@return integer second_cuts
function power.explore(fields) end

-- fault

---Faults of honest hardware.
fault = {}

---@class coffer.DriveOptions
---@field drive? integer From 0

---@class coffer.Countdown: coffer.DriveOptions
---@field skip? integer Operations that pass first; 0 by default
---@field count? integer Operations that are struck; 1 by default

---@class coffer.NandFault: coffer.Countdown
---@field permanent? boolean A read damages the cells

---@param operation "program"|"erase"|"read"
---@param options? coffer.NandFault
function fault.nand(operation, options) end

---@class coffer.BitError
---@field bits? integer A mask; 1 by default

---@param medium coffer.Medium
---@param offset integer
---@param options? coffer.BitError
function fault.flip(medium, offset, options) end

---@class coffer.Outage: coffer.DriveOptions
---@field after? coffer.Time
---@field duration? coffer.Time By default until fault.link_up or a cut

---@param options? coffer.Outage
function fault.link_down(options) end

---@param options? coffer.DriveOptions
function fault.link_up(options) end

---@class coffer.CompletionFault: coffer.Countdown
---@field status? integer An error status
---@field late? coffer.Time
---@field lost? boolean Instead of those two
---@field carried_out? boolean With false, the firmware never sees the command
---@field opcode? coffer.Opcode By default all I/O
---@field admin? boolean
---@field nsid? integer

---@param fields coffer.CompletionFault
function fault.completion(fields) end

---The controller sets CSTS.CFS.
---@param options? coffer.DriveOptions
function fault.fatal(options) end

---The flash's cells leak as they would in that time.
---@param days number
---@param options? coffer.DriveOptions
function fault.bake(days, options) end

---@class coffer.Shortfall: coffer.DriveOptions
---@field share? number That is saved, from 0 to 1. For "dshield" it is the only field.
---@field tags? boolean With false in place of a share, a buffer saves not even its tags

---Hold-up energy runs out at the next cut.
---@param part "buffer"|"dshield"
---@param fields coffer.Shortfall
function fault.hold_up(part, fields) end

---How many operations and cuts have still to be struck.
---@return integer
function fault.pending() end

function fault.clear() end

-- attacker

---What the threat model lets an attacker reach.
attacker = {}

---@param medium coffer.Medium
---@param bytes string
---@return integer? offset
function attacker.find(medium, bytes) end

---@class coffer.Tampering: coffer.BitError
---@field reseal? boolean With false, the page's check is left stale

---@param medium coffer.Medium
---@param offset integer
---@param options? coffer.Tampering
function attacker.flip(medium, offset, options) end

---@param medium coffer.Medium
---@param offset integer
---@param size integer
---@return string
function attacker.read(medium, offset, size) end

---@param medium coffer.Medium
---@param offset integer
---@param bytes string
function attacker.write(medium, offset, bytes) end

---@class coffer.Places
---@field data integer
---@field mac integer
---@field counters integer
---@field file_counters? integer
---@field tree integer[] By level
---@field region integer Where the integrity policy's own blocks begin
---@field dump integer Where its module saves its queues at a power cut

---Where a line and its metadata are in "nvdimm".
---@param offset integer
---@return coffer.Places
function attacker.locate(offset) end

---@param medium coffer.Medium
---@return integer snapshot
function attacker.snapshot(medium) end

---@param snapshot integer
function attacker.restore(snapshot) end

---@param medium coffer.Medium
function attacker.erase(medium) end

---Shows each transfer on a link to `probe`, which may return other bytes or, on a memory link, false to drop it.
---@param link "pcie"|"memory"|"ram"|string
---@param probe? fun(bytes: string, towards: "host"|"drive"|"dimm", address: integer): string|false|nil
function attacker.tap(link, probe) end

---Cuts the power. The machine boots without the owner's secrets from then on.
function attacker.steal() end

---Cuts the power, and moves the drives and the NVDIMMs to another machine.
function attacker.transplant() end

---@param a integer
---@param b integer
function attacker.swap_drives(a, b) end

---Each SSD runs this from its next power-on.
---@param elf string
function attacker.reflash(elf) end

---The key of persistent memory's pads, or that of an open file.
---@param handle? integer
---@return string?
function attacker.leak(handle) end

---AES-128 of 16 bytes.
---@param key string
---@param block string
---@return string
function attacker.aes(key, block) end

---@class coffer.EngineArguments
---@field handle? integer
---@field key? string 16 bytes
---@field page? integer
---@field pages? integer

---Gives FsEncr's engine a command, as another operating system could.
---@param command "unlock"|"install"|"remove"|"stamp"|"shred"|"rekey"|"export"|"import"|"reclaim"
---@param arguments? coffer.EngineArguments
function attacker.fsencr(command, arguments) end

---The link goes down for 1 ms, and a host without the secrets finds the drive.
function attacker.hot_plug() end

---Forces the access-control memory's match register.
---@param time coffer.Time
function attacker.glitch(time) end

-- owner

owner = {}

---@class coffer.Secrets
---@field code? string 16 bytes
---@field keys? table<integer, string> 32 bytes each, in slots 0 to 7

---@return { code: string, keys: table<integer, string> }
function owner.secrets() end

---The boot ROM presents these from now on.
---@param secrets? coffer.Secrets Those left out are the owner's own
function owner.remember(secrets) end

---@return { provisioned: boolean, locked: boolean, tries_left: integer }
function owner.status() end

function owner.lock() end

---@param secrets? coffer.Secrets
function owner.unlock(secrets) end

---@param code string
function owner.change_code(code) end

---Discards all data, and returns the drive to the factory's state.
function owner.revert() end

---The bytes to download to a drive.
---@param firmware string
---@param options? { signing_key: string }
---@return string
function owner.firmware_update(firmware, options) end

---Seals FsEncr's chip secret, for another machine.
---@param code? string
---@return string parcel
function owner.export(code) end

---@param parcel string
---@param code? string The exporter's
function owner.import(parcel, code) end

-- sim and expect

sim = {}

---@return integer nanoseconds
function sim.now() end

---@param time coffer.Time
function sim.wait(time) end

---Ends the warm-up: every statistic counts from zero.
function sim.measure() end

---@param name string
---@return number
function sim.stat(name) end

---@param name string
---@return string
function sim.parameter(name) end

---@class coffer.MetricOptions
---@field listed? boolean With false, it is left out of the table that is printed

---Adds to the results.
---@param name string
---@param value number
---@param options? coffer.MetricOptions
function sim.metric(name, value, options) end

---Fresh bytes from the machine's generator.
---@param length integer
---@return string
function sim.random(length) end

---@return string
function sim.platform() end

---Whether the machine meets the needs, with all settings applied.
---@param needs coffer.Needs
---@return boolean
function sim.has(needs) end

---@return "lt"|"at"
function sim.timing() end

---@param reason string
function sim.skip(reason) end

expect = {}

---Tables are compared by their contents.
---@param actual any
---@param expected any
---@param label? string
function expect.equal(actual, expected, label) end

---@param actual number
---@param expected number
---@param tolerance number|string An amount, or a share such as "2%"
---@param label? string
function expect.near(actual, expected, tolerance, label) end

---`action` must fail, with `text` in the message.
---@param action function
---@param text? string
---@return string message
function expect.fails(action, text) end
