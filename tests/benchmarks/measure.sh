# Timing a program, and printing a row of the table.

# measure COMMAND...: sets `seconds` (of CPU, user and system) and `mebibytes` (resident, at the peak of its largest
# process). What it printed is left in the file `output`.
measure() {
    local user system kibibytes
    if ! /usr/bin/time -o usage -f '%U %S %M' "$@" </dev/null >output 2>&1; then
        tail output >&2
        echo "bench: this failed: $*" >&2
        exit 1
    fi
    read -r user system kibibytes <usage
    seconds=$(calculate "$user + $system")
    mebibytes=$(calculate "$kibibytes / 1024")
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
