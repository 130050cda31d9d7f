# plant(VARIABLE NAME FILE OLD NEW): writes a copy of the product's FILE with its one OLD replaced by NEW, and sets
# VARIABLE to its path. So a bug is planted with no switch in the product, and the build fails if its place has gone.
function(plant variable name file old new)
    cmake_path(SET source NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    string(FIND "${text}" "${old}" first)
    string(FIND "${text}" "${old}" last REVERSE)
    if(first EQUAL -1 OR NOT first EQUAL last)
        message(FATAL_ERROR "${file} must have this once, for the planted bug ${name}; update tests/planted:\n${old}")
    endif()
    string(REPLACE "${old}" "${new}" text "${text}")

    cmake_path(GET source EXTENSION extension)
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}${extension})
    file(WRITE ${copy}.new "${text}")
    file(COPY_FILE ${copy}.new ${copy} ONLY_IF_DIFFERENT)
    set(${variable} ${copy} PARENT_SCOPE)
endfunction()
