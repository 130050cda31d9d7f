# What `cmake --install` and the .deb hold. docs/sdk.md has the layout.
include(CMakePackageConfigHelpers)

set(libraries ${COFFER_LIBRARIES})
foreach(library ${libraries})
    set_target_properties(coffer_${library} PROPERTIES EXPORT_NAME ${library})
endforeach()
list(TRANSFORM libraries PREPEND coffer_)
target_compile_features(coffer_base PUBLIC cxx_std_20)
install(TARGETS coffer ${libraries} EXPORT CofferTargets
    RUNTIME DESTINATION bin ARCHIVE DESTINATION lib/coffer INCLUDES DESTINATION include/coffer)
install(DIRECTORY models platform DESTINATION include/coffer FILES_MATCHING PATTERN *.hpp PATTERN package EXCLUDE)
install(DIRECTORY firmware/abi DESTINATION include/coffer/firmware)

install(EXPORT CofferTargets NAMESPACE Coffer:: DESTINATION lib/cmake/Coffer)
write_basic_package_version_file(CofferConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/CofferConfig.cmake ${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake
    ${PROJECT_BINARY_DIR}/CofferConfigVersion.cmake DESTINATION lib/cmake/Coffer)

install(DIRECTORY ${SHIPPED_DIR}/ scenarios docs DESTINATION share/coffer)
install(FILES README.md CHANGELOG.md DESTINATION share/coffer)
install(DIRECTORY firmware DESTINATION share/coffer/sdk USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Coffer project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "SystemC virtual platform for secure storage and persistent memory")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The simulator, its firmware and scenarios, and the SDKs for firmware and models.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `./dev package` adds, as recommended, the packages that it takes to build against this one.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb-multiarch, gtkwave, lcov, verilator")
include(CPack)
