# Timing a program, and printing a row of the table.

# measure_once COMMAND...: sets `seconds` (of CPU, user and system), `wall_seconds` and `mebibytes` (resident, at the
# peak of its largest process). What it printed is left in the file `output`. Its input is what the function named by
# `typist` prints, if there is one.
measure_once() {
    local user system kibibytes
    : >output
    if ! /usr/bin/time -o usage -f '%U %S %e %M' "$@" < <("${typist:-true}") >output 2>&1; then
        tail output >&2
        echo "bench: this failed: $*" >&2
        exit 1
    fi
    read -r user system wall_seconds kibibytes <usage
    seconds=$(calculate "[$user + $system, 0.01] | max") # That is the clock's step, and times are divided by.
    mebibytes=$(calculate "$kibibytes / 1024")
}

# measure COMMAND...: likewise, but `seconds` is the least of as many runs as --repeat asks for.
measure() {
    local run least=infinite
    for ((run = 0; run < repeats; ++run)); do
        measure_once "$@"
        least=$(calculate "[$least, $seconds] | min")
    done
    seconds=$least
}

# require_output PATTERN: for a program that may report success without having done its work.
require_output() {
    grep -Eq "$1" output && return
    tail output >&2
    echo "bench: the output above lacks '$1'" >&2
    exit 1
}

simulate() {
    measure "$coffer" "$@" -j 1 --json results.json
}

# metric NAME: of the latest simulation.
metric() {
    jq -e --arg name "$1" '.runs[0].metrics[$name]' results.json
}

calculate() {
    jq -n "$1"
}

# show FORMAT EXPRESSION
show() {
    # shellcheck disable=SC2059
    printf "$1" "$(calculate "$2")"
}

heading() {
    printf '%-56s %14s %14s  %-6s  %s\n' "$1" Target Measured '' "${2:-}" | sed 's/ *$//'
}

# row JOB FORMAT FIGURE [RELATION TARGET [REMARK]]: the figure and the target are expressions, and the relation is <=
# or >=, or empty if there is no target.
row() {
    local job=$1 format=$2 figure=$3 relation=${4:-} target='' verdict=''
    if [[ $relation ]]; then
        target="$relation $(show "$format" "$5")"
        verdict=$(jq -nr "if ($figure) $relation ($5) then \"met\" else \"MISSED\" end")
    fi
    printf '%-56s %14s %14s  %-6s  %s\n' "$job" "$target" "$(show "$format" "$figure")" "$verdict" "${6:-}" |
        sed 's/ *$//'
}

# lacking JOB OPTION [REMARK]: in place of a row that cannot be measured without that option.
lacking() {
    printf '%-56s %14s %14s  %-6s  %s\n' "$1" '' - '' "${3:+$3; }needs $2"
}

# on_released COMMAND...: runs it with the released build in this one's place.
on_released() {
    local coffer=${peers[released]}
    "$@"
}

# over_released JOB TARGET FORMAT COMMAND...: a row for a rate over the released build's. The command sets `rate`, which
# the format shows. The target may be empty. Leaves the ratio in `gain`.
over_released() {
    local job=$1 target=$2 format=$3 theirs
    shift 3
    gain=1
    if [[ ! -v peers[released] ]]; then
        "$@"
        lacking "$job" --released "$(show "$format" "$rate")"
        return
    fi
    on_released "$@"
    theirs=$rate
    "$@"
    gain=$(calculate "($rate) / ($theirs)")
    row "$job" %.2fx "$gain" "${target:+>=}" "$target" \
        "$(show "$format" "$rate"); released: $(show "$format" "$theirs")"
}
