include(sources.cmake)
coffer_add_tests(fuzz SOURCES mutation_test.cpp ${fuzz_sources} LIBRARIES coffer_iss coffer_tools Boost::iostreams)
