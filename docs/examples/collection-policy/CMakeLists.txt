# cmake -S . -B build --toolchain /usr/share/coffer/sdk/firmware/toolchain.cmake
cmake_minimum_required(VERSION 3.25)
project(CollectionPolicy LANGUAGES C ASM)
include(${COFFER_RULES})

add_ssd_firmware(cost-benefit WITHOUT ssd/ftl/victim.c SOURCES cost_benefit.c)
