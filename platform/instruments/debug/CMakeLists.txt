target_sources(coffer_tools PRIVATE
    debug_info.cpp executed_code.cpp lcov.cpp source_files.cpp
    gdb/packets.cpp gdb/registers.cpp gdb/session.cpp gdb/socket.cpp)
target_link_libraries(coffer_tools PRIVATE PkgConfig::Dw)

target_sources(coffer_platform PRIVATE backtrace.cpp coverage.cpp profile.cpp gdb/chip.cpp gdb/server.cpp)
