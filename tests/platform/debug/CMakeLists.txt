coffer_add_tests(debug
    SOURCES backtrace_test.cpp coverage_test.cpp debuggee.cpp gdb_test.cpp profile_test.cpp session_test.cpp
        ../cli/program.cpp
    LIBRARIES Boost::json coffer_tools)
target_precompile_headers(debug_tests PRIVATE ../cli/program.hpp)
add_dependencies(debug_tests coffer)
