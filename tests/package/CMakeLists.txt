add_executable(foreign_coffer foreign_models.cpp)
target_compile_options(foreign_coffer PRIVATE -O0)
target_link_libraries(foreign_coffer PRIVATE coffer_platform)
target_compile_definitions(foreign_coffer PRIVATE COFFER_PREFIX="${PROJECT_BINARY_DIR}")

target_sources(cli_tests PRIVATE anubis_test.cpp firmware_examples_test.cpp foreign_test.cpp installed_test.cpp outside_memory_test.cpp
    posix_test.cpp tutorial_test.cpp)
target_compile_definitions(cli_tests PRIVATE COFFER_BUILD="${PROJECT_BINARY_DIR}"
    COFFER_FOREIGN="$<TARGET_FILE:foreign_coffer>")
add_dependencies(cli_tests foreign_coffer)
