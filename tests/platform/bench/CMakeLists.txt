coffer_add_tests(bench
    SOURCES fragments_test.cpp model_drive.cpp io_monitor_test.cpp memory_monitor_test.cpp
        page_pool_test.cpp scoreboard_test.cpp shared_folder_test.cpp
    LIBRARIES coffer_tools)
target_precompile_headers(bench_tests PRIVATE model_drive.hpp)
