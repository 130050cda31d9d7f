# Gives each peer the nearest job to Coffer's, and measures it. The drives have Coffer's default geometry and timings.

# random_accesses COUNT SPAN: a trace in VANS's format, half of it writes.
random_accesses() {
    awk -v count="$1" -v lines=$(($2 / 64)) 'BEGIN {
        srand(1)
        while (count-- > 0) printf "0x%x %s\n", 64 * int(rand() * lines), rand() < 0.5 ? "R" : "W"
    }'
}

# qemu_runs ELF RESULT, and likewise vp_runs
qemu_runs() {
    measure qemu-system-riscv64 -M virt -bios none -icount shift=0 -nographic -nic none -kernel "$1"
    require_output "$2"
}

vp_runs() {
    measure qemu-system-riscv64 -M virt,dumpdtb=virt.dtb -nographic -nic none
    truncate -s 8K virt.dtb # QEMU pads it to more than the ROM holds.
    measure "${peers[vp]}" --use-dmi --use-dbbcache --use-lscache --tlm-global-quantum 1000000 --dtb-file virt.dtb "$1"
    require_output "$2"
}

# qemu_boots_linux: as Coffer does in the part `linux`, with the file disk.img as its drive.
qemu_boots_linux() {
    measure qemu-system-riscv64 -M virt -m 512M -icount shift=0 -nographic -nic none \
        -bios "$linux/fw_jump.elf" -kernel "$linux/Image" -initrd "$linux/initramfs.cpio" -append console=ttyS0 \
        -drive file=disk.img,format=raw,if=none,id=disk,snapshot=on -device nvme,drive=disk,serial=1
}

# frame KIND LENGTH: the head of one of firmware/abi/guest.h, whose kinds are numbered in order.
frame() {
    local kind
    kind=$(awk -v name="$1," '$1 == name { print count + 0 } /^    GUEST_/ { ++count }' "$here/../../firmware/abi/guest.h")
    printf '%b' "$(printf '\\x%02x' "$kind" 0 0 0 $(($2 % 256)) $(($2 / 256)) 0 0)"
}

# Gives the guest's init the job, and has it shut down once that has printed its last line.
type_debian_job() {
    local job
    job=$(<"$here/databases.sh")
    frame GUEST_RUN $((4 + 6 + ${#job} + 1))
    printf '\0\0\0\0sh\0-c\0%s\0' "$job"
    for _ in {1..6000}; do
        ! grep -aq 'OK$' output || break
        sleep 0.1
    done
    frame GUEST_SHUT_DOWN 0
}

# QEMU 7.2 hangs in this kernel with its APLIC, so it has the PLIC.
qemu_boots_debian() {
    truncate -s 1G drive.img
    riscv64-unknown-elf-objcopy -O binary "$debian/fw_jump.elf" fw_jump.bin
    typist=type_debian_job measure qemu-system-riscv64 -M virt -m 512M -icount shift=0,sleep=off \
        -display none -monitor none -serial null -nic none -bios fw_jump.bin -kernel "$debian/Image" \
        -initrd "$debian/initramfs.cpio" -append 'console=ttyS0 quiet' \
        -drive file="$debian/root.img",format=raw,if=none,id=root,snapshot=on -device virtio-blk-device,drive=root \
        -drive file=drive.img,format=raw,if=none,id=drive,snapshot=on -device nvme,drive=drive,serial=1 \
        -device virtio-serial-device -chardev stdio,id=commands,signal=off -chardev null,id=marks \
        -device virtserialport,chardev=commands,name=coffer.commands -device virtserialport,chardev=marks,name=coffer.marks
}

# elements NAME=VALUE...
elements() {
    local pair
    for pair; do
        echo "<${pair%=*}>${pair#*=}</${pair%=*}>"
    done
}

# mqsim_serves PATTERN REQUESTS GIBIBYTES, and likewise simplessd_serves: 4 KiB at depth 32, on a drive of that size.
mqsim_serves() {
    local reads=0 flash flow
    [[ $1 != randread ]] || reads=100
    flash=$(elements Flash_Technology=SLC CMD_Suspension_Support=NONE Page_Read_Latency_{L,C,M}SB=25000 \
        Page_Program_Latency_{L,C,M}SB=200000 Block_Erase_Latency=1500000 Die_No_Per_Chip=1 Plane_No_Per_Die=4 \
        Block_No_Per_Plane=$(($3 * 256)) Page_No_Per_Block=64 Page_Capacity=4096 Page_Metadat_Capacity=32)
    cat >drive.xml <<END
<Execution_Parameter_Set><Device_Parameter_Set>
$(elements Enabled_Preconditioning=false Data_Cache_Capacity=1048576 Ideal_Mapping_Table=true \
        Overprovisioning_Ratio=0.15 GC_Exec_Threshold=0.05 GC_Block_Selection_Policy=GREEDY Flash_Channel_Count=4 \
        Chip_No_Per_Channel=1 Channel_Transfer_Rate=333)
<Flash_Parameter_Set>$flash</Flash_Parameter_Set>
</Device_Parameter_Set></Execution_Parameter_Set>
END
    flow=$(elements Priority_Class=HIGH Device_Level_Data_Caching_Mode=WRITE_CACHE {Channel,Plane}_IDs=0,1,2,3 \
        {Chip,Die}_IDs=0 Initial_Occupancy_Percentage=0 Working_Set_Percentage=1 Synthetic_Generator_Type=QUEUE_DEPTH \
        Read_Percentage=$reads Address_Distribution=RANDOM_UNIFORM Generated_Aligned_Addresses=true \
        Address_Alignment_Unit=8 Request_Size_Distribution=FIXED Average_Request_Size=8 Seed=1 \
        Average_No_of_Reqs_in_Queue=$(($2 < 32 ? $2 : 32)) Stop_Time=0 Total_Requests_To_Generate="$2")
    cat >job.xml <<END
<MQSim_IO_Scenarios><IO_Scenario>
<IO_Flow_Parameter_Set_Synthetic>$flow</IO_Flow_Parameter_Set_Synthetic>
</IO_Scenario></MQSim_IO_Scenarios>
END
    measure "${peers[mqsim]}" -i drive.xml -w job.xml
    require_output "total requests serviced: ?$2\$"
}

# shipped_with PEER FILE: the path of a file of its source tree, in which its program lies at most one folder down.
shipped_with() {
    local folder
    for folder in "$(dirname "${peers[$1]}")"{,/..}; do
        [[ ! -f $folder/$2 ]] || { echo "$folder/$2" && return; }
    done
    refuse "there is no $2 beside ${peers[$1]} or in the folder above"
}

# amend FILE SECTION NAME=VALUE...: changes settings of an INI file.
amend() {
    local file=$1 section=$2 pair
    shift 2
    for pair; do
        sed -i "/^\[$section\]/,/^\[/ s/^${pair%=*} *=.*/${pair%=*} = ${pair#*=}/" "$file"
    done
}

simplessd_serves() {
    simplessd_runs "$1" "$2" 0.02 0.15 1048576 Channel=4 Package=1 Block=$(($3 * 256)) Page=64 PageSize=4096 \
        NANDType=0 LSBRead=25000000 LSBWrite=200000000 Erase=1500000000 DMASpeed=333
}

# simplessd_serves_tlc PATTERN REQUESTS: on the flash of tlc-plain, cut to 512 GiB.
simplessd_serves_tlc() {
    simplessd_runs "$1" "$2" 0.0002 0.07 16777216 Channel=8 Package=4 Block=171 Page=1536 PageSize=16384 NANDType=2 \
        LSBRead=45000000 CSBRead=60000000 MSBRead=45000000 LSBWrite=450000000 CSBWrite=600000000 \
        MSBWrite=750000000 Erase=5000000000 DMASpeed=1600
}

# simplessd_runs PATTERN REQUESTS FILL SPARE CACHE FLASH_SETTING...
simplessd_runs() {
    local job drive
    job=$(shipped_with simplessd config/sample.cfg) drive=$(shipped_with simplessd simplessd/config/sample.cfg)
    cat "$job" >job.cfg
    cat "$drive" >drive.cfg
    amend job.cfg global Interface=1 LogPeriod=0 LogFile= DebugLogFile=
    amend job.cfg generator readwrite="$1" io_size=$(($2 * 4))K size=64M blocksize=4K iomode=async iodepth=32
    amend drive.cfg pal Die=1 Plane=4 "${@:6}"
    amend drive.cfg ftl OverProvisioningRatio="$4"
    amend drive.cfg icl CacheSize="$5"
    [[ $1 != randread ]] || amend drive.cfg ftl FillRatio="$3" # Or the reads would not reach the flash.
    measure "${peers[simplessd]}" job.cfg drive.cfg .
    require_output "I/O \(counts\): $2 "
}

# vans_serves COUNT: random accesses over 1 GiB.
vans_serves() {
    local module
    module=$(shipped_with vans config/vans.cfg)
    random_accesses "$1" $((1 << 30)) >trace.vans
    mkdir -p vans_dump
    measure "${peers[vans]}" -c "$module" -t trace.vans
    require_output 'Total clock: [1-9]'
}
