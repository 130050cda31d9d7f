find_package(Catch2 REQUIRED)
include(Catch)

add_library(test_support STATIC support/main.cpp support/scratch.cpp support/shell.cpp)
target_link_libraries(test_support PUBLIC Catch2::Catch2 coffer_base)
target_compile_options(test_support PUBLIC -O0)
target_compile_definitions(test_support PUBLIC
    COFFER_PROGRAM="$<TARGET_FILE:coffer>" COFFER_FIRMWARE="${FIRMWARE_DIR}" COFFER_SOURCE="${PROJECT_SOURCE_DIR}")

# coffer_add_tests(NAME SOURCES file... LIBRARIES target...): one program, with one CTest process per case.
function(coffer_add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name}_tests ${arg_SOURCES})
    target_link_libraries(${name}_tests PRIVATE test_support ${arg_LIBRARIES})
    catch_discover_tests(${name}_tests TEST_PREFIX "${name}/" PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(firmware)
add_subdirectory(fuzz)
add_subdirectory(models)
add_subdirectory(platform/bench)
add_subdirectory(platform/cli)
add_subdirectory(platform/debug)
add_subdirectory(platform/workload)
add_subdirectory(planted)
add_subdirectory(package)

# The scenarios are the regression suite: each file in both timings, with the protocol checker on every socket.
file(GLOB_RECURSE scenarios CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/scenarios/*.lua)
# Those that need `./dev linux` or `./dev debian` are left to `./dev run`, and platform files hold none.
list(FILTER scenarios EXCLUDE REGEX "/_|/as-published.lua|/970-pro.lua|^scenarios/(linux|debian)/")
# So are the studies that run in the guest, and the one that needs recorded traces.
list(FILTER scenarios EXCLUDE REGEX "^scenarios/fessd/tlc.lua")
list(FILTER scenarios EXCLUDE REGEX "^scenarios/dshield/(caches|databases|desktop|fio|graphs).lua")
list(FILTER scenarios EXCLUDE REGEX "^scenarios/fsencr/(applications|cache|micro).lua")
list(FILTER scenarios EXCLUDE REGEX "^scenarios/imiv/(paper.*|rates|scaling|sensitivity).lua")
# These are there for their figures, which are those of `at`. The others in their folders try the same paths in `lt`.
set(studies "common/amplification|(dshield|fsencr|imiv)/order|fessd/paper|protection/matrix|tour"
    "loapp/(counts|crossover|filebench|matrices)" "tlc/(explore|speed|steady)")
list(JOIN studies "|" studies)
# The longest take one platform of each kind in `lt`.
set(scenarios/common/data.lua/lt -p ssd-plain,fessd,nvme-crypt-integrity,dshield-pro)
set(scenarios/common/explore.lua/lt -p fessd,dshield)
set(scenarios/pmem/power.lua/lt -p nvm-triad,imiv)
foreach(scenario ${scenarios})
    set(timings lt at)
    if(scenario MATCHES "^scenarios/(${studies}).lua")
        set(timings at)
    endif()
    foreach(timing ${timings})
        set(test ${scenario}/${timing})
        add_test(NAME ${test} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
            COMMAND coffer run ${scenario} --timing ${timing} --set sim.check_protocol=true -j 1 ${${test}})
        set_tests_properties(${test} PROPERTIES TIMEOUT 300)
    endforeach()
endforeach()

# The platforms as published differ in timing alone, so the attacks and the power cuts end on them as on the others.
function(coffer_test_as_published paper platforms)
    list(TRANSFORM platforms REPLACE ".+" "scenarios/${paper}/as-published.lua:\\0-published")
    list(JOIN platforms "," platforms)
    list(TRANSFORM ARGN REPLACE ".+" "scenarios/\\0.lua")
    add_test(NAME scenarios/${paper}/as-published.lua/at WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        COMMAND coffer run scenarios/protection/matrix.lua ${ARGN} -p ${platforms} --set sim.check_protocol=true -j 1)
    set_tests_properties(scenarios/${paper}/as-published.lua/at PROPERTIES TIMEOUT 300)
endfunction()
coffer_test_as_published(dshield "dshield;dshield-pro" dshield/attacks dshield/power)
coffer_test_as_published(fessd fessd fessd/theft common/power)
coffer_test_as_published(fsencr fsencr fsencr/attacks files/power)
coffer_test_as_published(imiv "nvm-promt;imiv" imiv/attacks imiv/holes pmem/power)
coffer_test_as_published(loapp "pmo-wed;loapp-sp")
