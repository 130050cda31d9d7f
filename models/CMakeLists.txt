add_library(coffer_base STATIC kit/units.cpp)
target_link_libraries(coffer_base PUBLIC fmt::fmt)

add_subdirectory(cpu)
