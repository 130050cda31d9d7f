# Part of the firmware project, which gives it the compiler, add_firmware and the host's objects.
add_library(test_core OBJECT check.c commands.c)
add_library(bare_host OBJECT bare_host.c)
set(test ${host} $<TARGET_OBJECTS:test_core>)

add_firmware(driver-test ${ram} ${test} driver.c)
# The scoreboard checks reads only until a test has broken a rule of the queues, so the lists go first.
add_firmware(conformance-test ${ram} ${test} $<TARGET_OBJECTS:bare_host> conformance/sgl.c
    conformance/pci.c conformance/interrupts.c conformance/controller.c conformance/queues.c conformance/identify.c
    conformance/features.c conformance/logs.c conformance/events.c conformance/io.c conformance/optional_io.c
    conformance/self_test.c)
add_firmware(namespaces-test ${ram} ${test} $<TARGET_OBJECTS:bare_host> namespaces.c)
add_firmware(domains-test ${ram} ${test} domains.c)

add_library(dice OBJECT fuzz/dice.c)
add_library(abuse OBJECT fuzz/abuse.c)
# Not at the start of RAM: that address is one bit, which a stray command may well take for a pointer.
set(fuzzer ${program_area} ${test} $<TARGET_OBJECTS:bare_host> $<TARGET_OBJECTS:dice> $<TARGET_OBJECTS:abuse>)
add_firmware(fuzz-test ${fuzzer} fuzz/drive.c)
add_firmware(board-fuzz-test ${fuzzer} fuzz/board.c)
add_firmware(victim-test ${fuzzer} fuzz/victim.c)
# Link-time optimisation would inline the calls that are to be wrapped.
add_objects(separate_ssd_core ${ssd_sources})
# Nor is this one at the start of RAM.
add_firmware(hostile-ssd 0x80030000 $<TARGET_OBJECTS:start> $<TARGET_OBJECTS:separate_ssd_core> $<TARGET_OBJECTS:dice>
    fuzz/hostile_ssd.c)
target_link_options(hostile-ssd PRIVATE -Wl,--wrap=command_arrived,--wrap=job_finished)

add_ssd_firmware(overflow-ssd SOURCES overflow/ssd.c)
add_program(overflow-program overflow/program.c)

add_ssd_firmware(vendor-ssd SOURCES vendor/features.c vendor/log_pages.c)
add_ssd_firmware(duplicate-vendor-ssd SOURCES vendor/features.c vendor/duplicate.c)

add_custom_target(guests DEPENDS overflow-ssd overflow-program vendor-ssd duplicate-vendor-ssd
    domains-test driver-test conformance-test namespaces-test fuzz-test board-fuzz-test victim-test hostile-ssd)

add_subdirectory(../../planted/firmware planted)
add_dependencies(guests planted)
