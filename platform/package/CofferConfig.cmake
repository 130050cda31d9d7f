# find_package(Coffer) gives:
#   Coffer::platform     the models, the bench and the command line, for a program of your own
#   Coffer::models       the models alone, for a SystemC design of your own
#   Coffer::coffer       the stock program
#   Coffer_SCENARIOS     the folder of the stock scenarios
#   Coffer_TOOLCHAIN     the toolchain file for firmware
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CofferTargets.cmake)

get_filename_component(Coffer_PREFIX ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
set(Coffer_SCENARIOS ${Coffer_PREFIX}/share/coffer/scenarios)
set(Coffer_TOOLCHAIN ${Coffer_PREFIX}/share/coffer/sdk/firmware/toolchain.cmake)
target_compile_definitions(Coffer::platform INTERFACE COFFER_PREFIX="${Coffer_PREFIX}")
