# What needs no SystemC.
target_sources(coffer_tools PRIVATE chrome_json.cpp filter.cpp log.cpp output_file.cpp sequencer.cpp vcd.cpp)
target_sources(coffer_platform PRIVATE recorder.cpp tracer.cpp)
