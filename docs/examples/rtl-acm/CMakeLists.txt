cmake_minimum_required(VERSION 3.25)
project(RtlAcm LANGUAGES CXX)
find_package(Coffer REQUIRED)
find_package(verilator REQUIRED HINTS /usr/share/verilator)

add_executable(coffer-rtl main.cpp)
target_link_libraries(coffer-rtl PRIVATE Coffer::platform)
verilate(coffer-rtl SOURCES access_control.sv PREFIX Vaccess_control VERILATOR_ARGS -Wall OPT_FAST -O2)
