# Coffer's side of the benchmark: a function for each part.

requests=262144

# replay_fio PLATFORM TIMING PATTERN FOOTPRINT REQUESTS [OPTION...]: 4 KiB at depth 32.
replay_fio() {
    printf '%s\n' '[job]' "rw=$3" bs=4k iodepth=32 "size=$4" "io_size=$(($5 * 4096))" norandommap >job.fio
    simulate replay job.fio -p "$1" --timing "$2" "${@:6}"
}

# run_traffic PLATFORM ORDER SPAN COUNT WRITES
run_traffic() {
    ORDER=$2 SPAN=$3 COUNT=$4 WRITES=$5 simulate run "$here/traffic.lua" -p "$1" --timing at
}

# run_program ELF PLATFORM TIMING DIGEST
run_program() {
    simulate boot --host-firmware "$1" -p "$2" --timing "$3"
    require_output "$4"
}

# speed_of_program NAME ALLOWANCE: its targets are so many times those of `compute`.
speed_of_program() {
    local program digest millions qemu setting platform timing target remark
    program=$(dirname "$coffer")/../share/coffer/firmware/$1.elf
    qemu_runs "$program" 'digest [0-9a-f]+ after [0-9]+'
    qemu=$seconds digest=$(grep -Eo 'digest [0-9a-f]+' output)
    for setting in 'ssd-plain lt 0.5' 'nvme-plain lt 1' 'nvme-plain at 2' 'nvm-plain at 2'; do
        read -r platform timing target <<<"$setting"
        remark=''
        if [[ -v peers[released] ]]; then
            on_released run_program "$program" "$platform" "$timing" "$digest"
            remark="; released: $(show %.2fx "$seconds / $qemu")"
        fi
        if [[ -v peers[vp] && $platform == ssd-plain ]]; then
            vp_runs "$program" "$digest"
            remark+="; VP++: $(show %.2fx "$seconds / $qemu")"
        fi
        run_program "$program" "$platform" "$timing" "$digest"
        millions="$(metric host.instructions) / 1e6"
        row "$1, $platform, $timing" %.2fx "$seconds / $qemu" '<=' "$target * $2" \
            "$(show '%.0f MIPS' "$millions / $seconds"); QEMU: $(show %.0f "$millions / $qemu")$remark"
    done
}

part_cores() {
    local name
    heading "Programs: time over QEMU's with -icount"
    speed_of_program compute 1
    for name in compress interpret search float; do
        speed_of_program "compute_$name" '4 / 3'
    done
}

# Makes disk.img: an ext4 file system that holds `compute` as a program for Linux.
make_linux_disk() {
    mkdir -p files
    cat >main.c <<'END'
#include "firmware/apps/common/compute.h"
#include <stdio.h>
int main(void) { printf("digest %016lx\n", compute()); }
END
    riscv64-linux-gnu-gcc -O2 -static -I "$root" -o files/compute main.c "$root/firmware/apps/compute.c"
    /sbin/mke2fs -qF -t ext4 -b 4096 -E lazy_itable_init=0 -d files disk.img 256M >/dev/null
}

# A UART drops what is typed before the kernel has set it up, so this waits for the shell's prompt.
type_linux_job() {
    until grep -qsF 'coffer[0]#' output; do
        [[ -d $scratch ]] || return 0
        sleep 0.05
    done
    printf '%s\n' 'mount /dev/nvme0n1 /mnt' 'fill /mnt/data size=64M sync=1' 'umount /mnt' \
        'mount /dev/nvme0n1 /mnt' 'check /mnt/data size=64M' /mnt/compute poweroff
}

# require_linux_job DIGEST: the shell's prompt has the status of each command.
require_linux_job() {
    require_output "$1"
    grep -Eq 'coffer\[[1-9]' output || return 0
    tail output >&2
    echo 'bench: a command failed under Linux' >&2
    exit 1
}

# boot_linux DIGEST
boot_linux() {
    rm -rf guest
    "$coffer" import disk.img --state guest -p nvme-plain --set host.harts=1 >/dev/null
    simulate boot --state-from guest -p nvme-plain --timing lt --set host.harts=1 --append console=ttyS0 \
        --host-firmware "$linux/fw_jump.elf" --kernel "$linux/Image" --initrd "$linux/initramfs.cpio"
    require_linux_job "$1"
}

part_linux() {
    local job='Boot, ext4 and compute, one hart of nvme-plain, lt' typist=type_linux_job qemu digest remark=''
    heading "Linux: time over QEMU's with -icount"
    if [[ ! -f $linux/Image ]]; then
        lacking "$job" './dev linux, or --linux'
        return
    fi
    make_linux_disk
    qemu_boots_linux
    require_linux_job 'digest [0-9a-f]+'
    qemu=$seconds digest=$(grep -Eo 'digest [0-9a-f]+' output)
    if [[ -v peers[released] ]]; then
        on_released boot_linux "$digest"
        remark="; released: $(show %.2fx "$seconds / $qemu")"
    fi
    boot_linux "$digest"
    row "$job" %.2fx "$seconds / $qemu" '<=' 1 \
        "$(show '%.0f MIPS' "$(metric host.instructions) / 1e6 / $seconds"); QEMU: $(show '%.1f s' "$qemu")$remark"
}

part_debian() {
    local job='Boot, SQLite and Redis, one hart' qemu rows platform
    heading "Debian: time over QEMU's with -icount"
    if [[ ! -f $debian/root.img ]]; then
        lacking "$job" './dev debian'
        return
    fi
    qemu_boots_debian
    require_output 'rows\|[0-9|]+'
    qemu=$seconds rows=$(grep -aEo 'rows\|[0-9|]+' output)
    for platform in ssd-plain nvme-plain; do
        measure "$coffer" debian -p "$platform" --set host.harts=1 --set host.ram.size=16GiB -- sh -c "$(<"$here/databases.sh")"
        require_output "${rows//|/\\|}"
        row "$job of $platform, lt" %.2fx "$seconds / $qemu" '<=' 1 \
            "$(show '%.1f s' "$seconds"); QEMU: $(show '%.1f s' "$qemu")"
    done
}

# random_requests PLATFORM TIMING PATTERN
random_requests() {
    replay_fio "$1" "$2" "$3" 64m "$requests"
    rate="$requests / 1000 / $seconds"
}

# speed_of_drives PATTERN
speed_of_drives() {
    local peer setting platform timing target job remark=''
    local -A rates=()
    for peer in SimpleSSD MQSim; do
        [[ -v peers[${peer,,}] ]] || continue
        "${peer,,}_serves" "$1" "$requests" 8
        rates[$peer]="$requests / 1000 / $seconds"
        remark+="; $peer: $(show %.0fk/s "${rates[$peer]}")"
    done
    for setting in 'ssd-plain lt 2' 'fessd at 1'; do
        read -r platform timing target <<<"$setting"
        job="4 KiB $1, depth 32, $platform, $timing"
        random_requests "$platform" "$timing" "$1"
        if [[ -v rates[SimpleSSD] ]]; then
            row "$job" %.2fx "$rate / (${rates[SimpleSSD]})" '>=' "$target" "$(show %.0fk/s "$rate")$remark"
        else
            lacking "$job" --simplessd "$(show %.0fk/s "$rate")$remark"
        fi
    done
}

# speed_of_tlc PATTERN
speed_of_tlc() {
    local job="4 KiB $1, depth 32, tlc-plain, lt" ours
    replay_fio tlc-plain lt "$1" 64m "$requests" --set ssd.capacity=512GiB
    ours="$requests / 1000 / $seconds"
    if [[ -v peers[simplessd] ]]; then
        simplessd_serves_tlc "$1" "$requests"
        rate="$requests / 1000 / $seconds"
        row "$job" %.2fx "$ours / ($rate)" '>=' 1 "$(show %.0fk/s "$ours"); SimpleSSD: $(show %.0fk/s "$rate")"
    else
        lacking "$job" --simplessd "$(show %.0fk/s "$ours")"
    fi
}

# sequential_writes TIMING
sequential_writes() {
    printf '%s\n' '[job]' rw=write bs=128k iodepth=32 size=1g >job.fio
    simulate replay job.fio -p ssd-plain --timing "$1"
    rate="1024 / $seconds"
}

part_requests() {
    local timing
    heading "Requests: rate over SimpleSSD's"
    speed_of_drives randread
    speed_of_drives randwrite
    speed_of_tlc randread
    speed_of_tlc randwrite
    echo
    heading "Sequential writes: rate over the released build's"
    for timing in lt at; do
        over_released "128 KiB, depth 32, ssd-plain, $timing" 4 '%.0f MiB/s' sequential_writes "$timing"
    done
}

# random_traffic PLATFORM
random_traffic() {
    local count=2000000
    run_traffic "$1" random 1GiB "$count" 0.5
    rate="$count / 1000 / $seconds"
}

part_memory() {
    local few=1000
    heading "Persistent memory: rate over the released build's"
    over_released 'Random 64 B accesses over 1 GiB, imiv, at' 3 %.0fk/s random_traffic imiv
    over_released 'Random 64 B accesses over 1 GiB, nvm-plain, at' '' %.0fk/s random_traffic nvm-plain
    if [[ -v peers[vans] ]]; then
        vans_serves "$few"
        row VANS %.2fk/s "$few / 1000 / $seconds"
    fi
}

part_speed() {
    part_cores
    echo
    part_requests
    echo
    part_memory
}

# replay_trace INDEX PLATFORM TIMING
replay_trace() {
    local format=${trace_formats[$1]} unit=${trace_units[$1]}
    simulate replay "${traces[$1]}" ${format:+--format "$format"} ${unit:+--unit "$unit"} -p "$2" --timing "$3"
    rate="($(metric io.reads) + $(metric io.writes)) / 1000 / $seconds"
}

# reads_and_writes PLATFORM TIMING: the two jobs of the part `requests`, taken together.
reads_and_writes() {
    local reading
    random_requests "$1" "$2" randread
    reading=$seconds
    random_requests "$1" "$2" randwrite
    rate="2 * $requests / 1000 / ($reading + $seconds)"
}

# A gain is general if a trace has at least two thirds of what the jobs of 4 KiB have.
part_traces() {
    local setting platform timing index target
    heading "Traces: rate over the released build's"
    if ((${#traces[@]} == 0)); then
        lacking 'Block traces' --trace
        return
    fi
    for setting in 'ssd-plain lt' 'fessd at'; do
        read -r platform timing <<<"$setting"
        over_released "4 KiB randread and randwrite, $platform, $timing" '' %.1fk/s \
            reads_and_writes "$platform" "$timing"
        target="2 / 3 * $gain"
        for index in "${!traces[@]}"; do
            over_released "${traces[index]##*/}, $platform, $timing" "$target" %.1fk/s \
                replay_trace "$index" "$platform" "$timing"
        done
    done
}

# first_command SOURCES: in a copy of them, with no build folder and an empty compiler cache.
first_command() {
    mkdir sources
    tar -C "$1" -c --exclude=./build --exclude=./.git . | tar -C sources -x
    CCACHE_DIR=$scratch/ccache measure_once env -C sources ./dev run scenarios/tour.lua
    rm -rf sources ccache
}

part_build() {
    local job='./dev run scenarios/tour.lua' wall cpu
    heading "From nothing: wall time over the released build's"
    if [[ ! $checkout ]]; then
        lacking "$job" --checkout
        return
    fi
    first_command "$checkout"
    wall=$wall_seconds cpu=$seconds
    first_command "$root"
    row "$job" %.2fx "$wall_seconds / $wall" '<=' 0.6 \
        "$(printf '%.0f s, and %.0f s of CPU; released: %.0f s and %.0f s' "$wall_seconds" "$seconds" "$wall" "$cpu")"
}

part_start() {
    local platform first peer most=0
    heading 'Start at full capacity, to the first request' Memory
    for platform in $("$coffer" list | cut -d ' ' -f 1); do
        first='the first store to persistent memory'
        [[ $("$coffer" describe "$platform") != *ssd.capacity* ]] || first='the first write to a drive'
        simulate run "$here/start.lua" --scenario "$first" -p "$platform"
        row "$platform" '%.2f s' "$seconds" '<=' 0.3 "$(show '%.0f MiB' "$mebibytes")"
        most=$(calculate "[$most, $mebibytes] | max")
    done
    row 'The most memory' '%.0f MiB' "$most" '<=' 100
    for peer in MQSim SimpleSSD; do
        [[ -v peers[${peer,,}] ]] || continue
        "${peer,,}_serves" randwrite 1 512
        row "$peer" '%.2f s' "$seconds" '' '' "$(show '%.0f MiB' "$mebibytes")"
    done
}

# A page of flash is 4,096 bytes, and 44 of spare area and checks.
flash_filled() {
    jq '.runs[0].metrics | ((.["ssd.nand.programs"] // 0) - 64 * (.["ssd.nand.erases"] // 0)) * 4140 / 1048576' \
        results.json
}

# tenfold_time JOB COUNT COMMAND...: the command is given the count, and then ten times as many.
tenfold_time() {
    local job=$1 count=$2 first_seconds
    shift 2
    "$@" "$count"
    first_seconds=$seconds
    "$@" $((10 * count))
    row "$job: time" %.1fx "$seconds / $first_seconds" '<=' 11
}

# note_memory COMMAND...: runs it, and adds to `memories` what it took beside the flash that it filled.
note_memory() {
    "$@"
    memories+=("$mebibytes - $(flash_filled)")
}

# tenfold JOB COUNT COMMAND...: with a row for memory too. That is taken in slabs of 4 MiB, so that much is no growth.
tenfold() {
    local memories=()
    tenfold_time "$1" "$2" note_memory "${@:3}"
    row "$1: more memory" '%.1f MiB' "${memories[1]} - (${memories[0]})" '<=' 4
}

mixed_traffic() {
    run_traffic imiv random 4MiB "$1" 0.5
}

rewrite_one_block() {
    printf '%s\n' '[job]' rw=randrw bs=4k size=4k "io_size=$(($1 * 4096))" norandommap >job.fio
    simulate replay job.fio -p ssd-plain --timing lt --set ssd.buffer.kind=volatile
}

# sweep AXIS POINTS [OPTION...]: of runs that do nothing.
sweep() {
    measure "$coffer" run "$here/empty.lua" -j 1 --sweep "$1=1..$2" "${@:3}"
}

part_scaling() {
    local axis
    heading 'Ten times the requests, over one footprint'
    tenfold '4 KiB randread, fessd, at' 20000 replay_fio fessd at randread 16m
    tenfold '4 KiB randwrite, fessd, at' 20000 replay_fio fessd at randwrite 16m
    tenfold 'Random 64 B accesses, imiv, at' 100000 mixed_traffic
    tenfold_time 'Reads and rewrites of one block, volatile buffer' 50000 rewrite_one_block

    echo
    heading 'Ten times the points of a sweep'
    for axis in seed ssd.ftl.wear_spread; do
        tenfold_time "200 values of $axis" 200 sweep "$axis"
        sweep "$axis" 10000 --list
        row "Planning 10,000 values of $axis: memory" '%.0f MiB' "$mebibytes" '<=' 100
    done

    echo
    heading 'Memory: 1.2 x data, metadata and records, + 150 MiB'
    # With each page go 4 bytes of the map and 32 of the scoreboard's.
    replay_fio fessd at write 1g 262144
    row '1 GiB written, fessd' '%.0f MiB' "$mebibytes" '<=' '1.2 * 1024 * (4140 + 4 + 32) / 4096 + 150'
    # With each line go 8 bytes of MAC, 8/7 of counters and tree, and 12 of the scoreboard's.
    run_traffic imiv sequential 256MiB 4194304 1
    row '256 MiB written, imiv' '%.0f MiB' "$mebibytes" '<=' '1.2 * 256 * (64 + 8 + 8 / 7 + 12) / 64 + 150'
}

part_timings() {
    local timing platform job loose approximate
    heading 'Mean latency: the furthest that lt is from at' 'lt and at'
    for timing in lt at; do
        simulate run "$here/latency.lua" --timing "$timing"
        mv results.json "$timing.json"
    done
    jq -r --slurpfile lt lt.json '[.runs, $lt[0].runs] | transpose[] | . as [$at, $lt] | [$at.metrics | keys[] |
        select(contains("depth")) | [$at.platform, ., $lt.metrics[.], $at.metrics[.]]] |
        max_by(.[2] / .[3] - 1 | fabs) | @tsv' at.json >latencies
    while IFS=$'\t' read -r platform job loose approximate; do
        row "$platform, $job" %.1f%% "100 * ($loose / $approximate - 1) | fabs" '<=' 15 \
            "$(printf '%.0f and %.0f ns' "$loose" "$approximate")"
    done <latencies
}

replay_memory_trace() {
    random_accesses "$1" $((4 << 20)) >trace.vans
    simulate replay trace.vans -p nvm-plain --timing lt
}

# Reads only, so that no flash is filled.
replay_block_trace() {
    write_trace alibaba "$1" 0 >trace.csv
    simulate replay trace.csv -p ssd-plain --timing lt
}

part_stream() {
    heading 'Ten million requests of a trace, against one million'
    tenfold 'Memory trace, nvm-plain, lt' 1000000 replay_memory_trace
    row 'Memory trace, nvm-plain, lt: memory' '%.0f MiB' "$mebibytes"
    tenfold 'Block trace, ssd-plain, lt' 1000000 replay_block_trace
    row 'Block trace, ssd-plain, lt: memory' '%.0f MiB' "$mebibytes"
}

explore_cuts() {
    simulate run "$root/scenarios/cuts/_benchmark.lua"
    rate="$(metric 'cut points explored') / $seconds"
}

# Half of its requests are writes, and the others read those places.
dshield_job() {
    simulate run "$root/scenarios/dshield/_benchmark.lua" -p dshield-pro --timing at
    rate="2 * 131072 / 1000 / $seconds"
}

part_studies() {
    heading "Studies: rate over the released build's"
    over_released 'Cut points, 16 MiB fessd, at' 3 %.0f/s explore_cuts
    over_released "D-Shield's job: 4 KiB over 8 GB, dshield-pro, at" 3 %.1fk/s dshield_job
    row 'Its 128K writes' '%.1f s' "$(metric 'randwrite (CPU seconds)')"
    row 'Its 128K reads' '%.1f s' "$(metric 'randread (CPU seconds)')"
    row 'Its memory' '%.0f MiB' "$mebibytes"
}
