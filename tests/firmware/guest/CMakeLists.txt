# Part of the firmware project, which gives it the compiler, add_firmware and the host's objects.
add_library(test_core OBJECT check.c commands.c)
add_library(bare_host OBJECT bare_host.c)
set(test ${host} $<TARGET_OBJECTS:test_core>)

add_firmware(driver-test ${ram} ${test} driver.c)
# Not at the start of RAM: that address is one bit, which a stray command may well take for a pointer.
add_firmware(fuzz-test ${program_area} ${test} $<TARGET_OBJECTS:bare_host> fuzz.c)
add_firmware(conformance-test ${ram} ${test} $<TARGET_OBJECTS:bare_host>
    conformance/pci.c conformance/interrupts.c conformance/controller.c conformance/queues.c conformance/identify.c
    conformance/features.c conformance/logs.c conformance/events.c conformance/io.c)
add_firmware(namespaces-test ${ram} ${test} $<TARGET_OBJECTS:bare_host> namespaces.c)
add_firmware(domains-test ${ram} ${test} domains.c)
add_custom_target(guests DEPENDS domains-test driver-test fuzz-test conformance-test namespaces-test)

add_subdirectory(../../planted/firmware planted)
add_dependencies(guests planted)
