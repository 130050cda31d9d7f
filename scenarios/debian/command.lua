-- `coffer debian` as a user's shell meets it. Each scenario starts other simulators, and leaves its own machine idle.

local rig = require "_rig"

-- Runs a script in a new folder, with `guest` as the command, and returns all that it printed.
local function in_shell(script)
  debian.require {}
  local folder <close> = rig.temporary_folder()
  local prelude = 'cd "$1"; exec 2>&1 </dev/null; guest() { "$0" debian "$@"; }\n'
  return select(2, rig.outside("bash", "-c", prelude .. script, rig.coffer(), folder.path))
end

scenario {
  name = "the state is kept however the command ends",
  platforms = { "ssd-plain" },
  run = function()
    local printed = in_shell([[
      store() { guest --state s "${@:3}" -- sh -c "echo $1 | dd of=/dev/nvme0n1 seek=$1 conv=fsync status=none; $2"; }
      store 1 "echo o >/proc/sysrq-trigger; sleep 9"; echo "status $?"
      store 2 "yes" | head -n 1
      store 3 "echo start >/dev/coffer-mark; sleep infinity"; echo "status $?"
      store 4 "exit 3" --fast-forward; echo "status $?"
      guest --state s -- head -c 4096 /dev/nvme0n1 | tr -d '\0\n']])
    rig.expect_text(printed, "the power went before the command had ended\nstatus 0\n")
    rig.expect_text(printed, "standard output cannot be written")
    rig.expect_text(printed, 'the guest wrote "start" to /dev/coffer-mark; write "begin" or "end"\nstatus 2\n')
    rig.expect_text(printed, "the command ended with status 3\nstatus 3\n1234")
  end,
}

scenario {
  name = "input that is open and silent neither stops the watchdog nor is given up at once",
  platforms = { "ssd-plain" },
  run = function()
    rig.expect_text(in_shell("mkfifo keys; guest --set sim.watchdog=50ms -- sleep infinity <>keys"), "watchdog")
    expect.equal(in_shell("mkfifo keys; guest -- sh -c 'echo; cat' <keys | (read -r; sleep 1; echo late >&3; " ..
      "exec 3>&-; cat) 3>keys"), "late\n")
  end,
}

scenario {
  name = "a point of a sweep is the same alone, and has a shared folder as it left it",
  platforms = { "ssd-plain" },
  run = function()
    local printed = in_shell([[
      point() { guest --fast-forward --sweep "ssd.nand.read_time=$1" "${@:3}" -- sh -c "$2"; }
      work='echo begin >/dev/coffer-mark; head -c 1 /dev/nvme0n1 >/dev/null'
      point 200us "$work" --json one.json && point 10us,200us "$work" --json two.json >/dev/null
      for file in one.json two.json; do grep '"host.instructions"' $file | tail -n 1; done | uniq | wc -l
      point 2us,10us 'echo found >n; echo begin >/dev/coffer-mark; cat n; rm n' --share . | grep -cx found]])
    expect.equal(printed, "1\n2\n")
  end,
}
