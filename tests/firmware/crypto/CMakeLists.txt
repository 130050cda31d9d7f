# Read twice: by the firmware project, for the guest, and by the main one, for the test that runs it.
if(CMAKE_CROSSCOMPILING)
    add_firmware(crypto-test ${ram} ${host} $<TARGET_OBJECTS:crypto> guest.c)
    return()
endif()

ExternalProject_Add(crypto_guest
    SOURCE_DIR ${PROJECT_SOURCE_DIR}/firmware
    BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/guest
    CMAKE_ARGS --toolchain <SOURCE_DIR>/toolchain.cmake -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${guests}
               -DMORE_FIRMWARE=${CMAKE_CURRENT_SOURCE_DIR}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target crypto-test
    INSTALL_COMMAND ""
    BUILD_ALWAYS ON)

coffer_add_tests(ciphers SOURCES crypto_test.cpp LIBRARIES PkgConfig::CryptoPP)
target_compile_definitions(ciphers_tests PRIVATE COFFER_GUEST="${guests}/crypto-test.elf")
add_dependencies(ciphers_tests coffer crypto_guest)
