# What Coffer's libraries link, for its own build and for a project that finds the installed package.
find_package(PkgConfig REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS context iostreams json program_options)
find_package(asmjit REQUIRED)
find_package(fmt REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
pkg_check_modules(CryptoPP REQUIRED IMPORTED_TARGET libcrypto++)
pkg_check_modules(IsaL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(Lua REQUIRED IMPORTED_TARGET lua5.4-c++)
pkg_check_modules(Elf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(Dw REQUIRED IMPORTED_TARGET libdw)
# Debian builds SystemC as C++17, and the library checks at link time that its users say so.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L SC_INCLUDE_DYNAMIC_PROCESSES)
