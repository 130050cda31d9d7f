# Coffer's side of the benchmark: a function for each part.

requests=262144

# replay_fio PLATFORM TIMING PATTERN FOOTPRINT REQUESTS: 4 KiB at depth 32.
replay_fio() {
    printf '%s\n' '[job]' "rw=$3" bs=4k iodepth=32 "size=$4" "io_size=$(($5 * 4096))" norandommap >job.fio
    simulate replay job.fio -p "$1" --timing "$2"
}

# run_traffic PLATFORM ORDER SPAN COUNT WRITES
run_traffic() {
    ORDER=$2 SPAN=$3 COUNT=$4 WRITES=$5 simulate run "$here/traffic.lua" -p "$1" --timing at
}

speed_of_cores() {
    local program digest instructions qemu remark
    program=$(dirname "$coffer")/../share/coffer/firmware/compute.elf
    simulate boot --host-firmware "$program" -p ssd-plain --timing lt
    instructions=$(metric host.instructions) digest=$(grep -Eo 'digest [0-9a-f]+' output)
    local ours=$seconds
    qemu_runs "$program" "$digest"
    qemu=$seconds remark="QEMU: $(show %.0f "$instructions / 1e6 / $qemu") MIPS"
    if [[ -v peers[vp] ]]; then
        vp_runs "$program" "$digest"
        remark+="; VP++: $(show %.2fx "$seconds / $qemu")"
    fi
    row "Integer code, ssd-plain, lt: CPU time over QEMU's" %.2fx "$ours / $qemu" '<=' 2 "$remark"
    row "Integer code, ssd-plain, lt" '%.0f MIPS' "$instructions / 1e6 / $ours"

    local timing
    local -A targets=([lt]=250 [at]=120)
    for timing in lt at; do
        simulate boot --host-firmware "$program" -p nvme-plain --timing "$timing"
        require_output "$digest"
        row "Integer code, nvme-plain, $timing" '%.0f MIPS' "$instructions / 1e6 / $seconds" '>=' "${targets[$timing]}"
    done
}

# speed_of_drive PLATFORM TIMING PATTERN TARGET PEER
speed_of_drive() {
    local remark=''
    if [[ -v peers[${5,,}] ]]; then
        "${5,,}_serves" "$3" "$requests" 8
        remark="$5: $(show %.0fk/s "$requests / 1000 / $seconds")"
    fi
    replay_fio "$1" "$2" "$3" 64m "$requests"
    row "4 KiB $3, depth 32, $1, $2" %.0fk/s "$requests / 1000 / $seconds" '>=' "$4" "$remark"
}

speed_of_memory() {
    local count=2000000 few=1000 remark=''
    if [[ -v peers[vans] ]]; then
        vans_serves "$few"
        remark="VANS: $(show %.2fk/s "$few / 1000 / $seconds")"
    fi
    run_traffic imiv random 1GiB "$count" 0.5
    row "Random 64 B accesses over 1 GiB, imiv, at" %.0fk/s "$count / 1000 / $seconds" '>=' 200 "$remark"
    run_traffic nvm-plain random 1GiB "$count" 0.5
    row "Random 64 B accesses over 1 GiB, nvm-plain, at" %.0fk/s "$count / 1000 / $seconds"
}

part_speed() {
    heading 'Speed, for each CPU second' Peer
    speed_of_cores
    speed_of_drive fessd at randread 80 SimpleSSD
    speed_of_drive fessd at randwrite 75 SimpleSSD
    speed_of_drive ssd-plain lt randread 200 MQSim
    speed_of_drive ssd-plain lt randwrite 160 MQSim
    speed_of_memory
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

# tenfold JOB COUNT COMMAND...: the command is given the count, and then ten times as many. Memory is taken in slabs
# of 4 MiB, so that much is no growth.
tenfold() {
    local job=$1 count=$2 first_seconds first_memory
    shift 2
    "$@" "$count"
    first_seconds=$seconds first_memory="$mebibytes - $(flash_filled)"
    "$@" $((10 * count))
    row "$job: time" %.1fx "$seconds / $first_seconds" '<=' 11
    row "$job: more memory" '%.1f MiB' "$mebibytes - $(flash_filled) - ($first_memory)" '<=' 4
}

mixed_traffic() {
    run_traffic imiv random 4MiB "$1" 0.5
}

part_scaling() {
    heading 'Ten times the requests, over one footprint'
    tenfold '4 KiB randread, fessd, at' 20000 replay_fio fessd at randread 16m
    tenfold '4 KiB randwrite, fessd, at' 20000 replay_fio fessd at randwrite 16m
    tenfold 'Random 64 B accesses, imiv, at' 100000 mixed_traffic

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
    local timing platform job loose approximate limit
    heading 'Mean latency: how far lt is from at' 'lt and at'
    for timing in lt at; do
        simulate run "$here/latency.lua" --timing "$timing"
        mv results.json "$timing.json"
    done
    jq -r --slurpfile lt lt.json '[.runs, $lt[0].runs] | transpose[] | . as [$at, $lt] | $at.metrics | keys[] |
        select(contains("depth")) | [$at.platform, ., $lt.metrics[.], $at.metrics[.]] | @tsv' at.json >latencies
    while IFS=$'\t' read -r platform job loose approximate; do
        limit=''
        [[ $job != *'depth 1' ]] || limit='<='
        row "$platform, $job" %.1f%% "100 * ($loose / $approximate - 1) | fabs" "$limit" 15 \
            "$(printf '%.0f and %.0f ns' "$loose" "$approximate")"
    done <latencies
}

replay_memory_trace() {
    random_accesses "$1" $((4 << 20)) >trace.vans
    simulate replay trace.vans -p nvm-plain --timing lt
}

part_stream() {
    heading 'Ten million requests of a trace, against one million'
    tenfold 'Memory trace, nvm-plain, lt' 1000000 replay_memory_trace
    row 'Memory trace, nvm-plain, lt: memory' '%.0f MiB' "$mebibytes"
}

part_studies() {
    heading Studies
    simulate run "$root/scenarios/cuts/_benchmark.lua"
    row 'Cut points, 16 MiB fessd, at' %.0f/s "$(metric 'cut points explored') / $seconds" '>=' 200
    simulate run "$root/scenarios/dshield/_benchmark.lua" -p dshield-pro --timing at
    row '128K of 4 KiB randwrite over 8 GB, dshield-pro, at' '%.1f s' "$(metric 'randwrite (CPU seconds)')" '<=' 15
    row 'As many reads of those places' '%.1f s' "$(metric 'randread (CPU seconds)')" '<=' 15
    row 'Memory for both' '%.0f MiB' "$mebibytes"
}
