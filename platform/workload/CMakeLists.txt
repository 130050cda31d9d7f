add_library(coffer_workload STATIC
    fields.cpp
    fio_file.cpp
    fio_job.cpp
    fio_offsets.cpp
    fio_plan.cpp
    fio_stream.cpp
    fio_values.cpp
    footprint.cpp
    format_choice.cpp
    input_file.cpp
    line_format.cpp
    line_reader.cpp
    memory_formats.cpp
    memory_pattern.cpp
    memory_reader.cpp
    memory_trace.cpp
    page_packing.cpp
    placement.cpp
    trace.cpp
    trace_formats.cpp
    trace_reader.cpp
    workload.cpp)
target_link_libraries(coffer_workload PUBLIC coffer_base PRIVATE Boost::iostreams)
