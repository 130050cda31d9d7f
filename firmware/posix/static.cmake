# CMake reads this after its own description of Linux, which has shared libraries. Coffer's kernel does not.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS FALSE)
