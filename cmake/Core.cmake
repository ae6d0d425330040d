set(KERNLET_RUST_TARGET "" CACHE STRING
    "A core of cmake/cores.txt, or a Rust target. If empty, the C compiler's flags choose it.")

set(KERNLET_PORTABLE_HINT
    "A compiled model needs no library on any core: use net.write(folder, core=\"portable\").")

# The compile options that may name a CPU. A list splits a generator expression at its semicolons, so
# those are put together again.
function(kernlet_cpu_options result)
    get_directory_property(options COMPILE_OPTIONS)
    if(TARGET zephyr_interface)
        get_property(more TARGET zephyr_interface PROPERTY INTERFACE_COMPILE_OPTIONS)
        list(APPEND options ${more})
    endif()
    set(kept "")
    set(whole "")
    foreach(piece IN LISTS options)
        list(APPEND whole "${piece}")
        string(REGEX REPLACE "[^<]" "" opened "${whole}")
        string(REGEX REPLACE "[^>]" "" closed "${whole}")
        string(REPLACE ">" "<" closed "${closed}")
        if(opened STREQUAL closed)
            if(whole MATCHES "(^|[:; ,])(-m|--target|-target|@)" AND NOT whole MATCHES "<TARGET_")
                list(APPEND kept "${whole}")
            endif()
            set(whole "")
        endif()
    endforeach()
    set(${result} "${kept}" PARENT_SCOPE)
endfunction()

# Sets `result` to the row of cores.txt that matches the C toolchain, or to what the user has chosen.
function(kernlet_choose_core result)
    if(KERNLET_RUST_TARGET)
        message(STATUS "kernlet: Rust target ${KERNLET_RUST_TARGET}")
        set(${result} "${KERNLET_RUST_TARGET}" PARENT_SCOPE)
        return()
    endif()

    # The preprocessor knows the CPU and float ABI, however the flags spell them. A trial build takes
    # the flags of the configuration, and evaluates the options of an imported target.
    kernlet_cpu_options(options)
    if(NOT TARGET kernlet_probe)
        add_library(kernlet_probe INTERFACE IMPORTED)
    endif()
    set_property(TARGET kernlet_probe PROPERTY INTERFACE_COMPILE_OPTIONS "${options}")
    set(configurations ${CMAKE_CONFIGURATION_TYPES} ${CMAKE_BUILD_TYPE} None)
    list(GET configurations 0 CMAKE_TRY_COMPILE_CONFIGURATION)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(kernlet_probed "${CMAKE_CURRENT_BINARY_DIR}/kernlet_probe"
        "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/core.c" LINK_LIBRARIES kernlet_probe OUTPUT_VARIABLE answer)
    if(answer MATCHES "\"unserved: ([^\"]+)\"")
        message(FATAL_ERROR "kernlet has no build for ${CMAKE_MATCH_1}. ${KERNLET_PORTABLE_HINT}")
    endif()
    if(NOT answer MATCHES "\"architecture ([^\"]+)\".*\"fpu ([^\"]+)\".*\"abi ([^\"]+)\"")
        message(FATAL_ERROR "kernlet cannot tell the core, as the C compiler refuses its flags:\n${answer}")
    endif()
    set(found "${CMAKE_MATCH_1} ${CMAKE_MATCH_2} ${CMAKE_MATCH_3}")
    set(described "${CMAKE_MATCH_1} with FPU '${CMAKE_MATCH_2}' and float ABI '${CMAKE_MATCH_3}'")

    file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cores.txt" rows REGEX "^[a-z]")
    foreach(row IN LISTS rows)
        string(REGEX MATCH "^([^ ]+) +([^ ]+) +([^ ]+) +([^ ]+) +([^ ]+)" row "${row}")
        set(core "${CMAKE_MATCH_1}")
        set(target "${CMAKE_MATCH_5}")
        if(found MATCHES "^(${CMAKE_MATCH_2}) (${CMAKE_MATCH_3}) (${CMAKE_MATCH_4})$")
            message(STATUS "kernlet: core ${core}, Rust target ${target}")
            set(${result} "${core}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    message(FATAL_ERROR
        "kernlet has no build for ${described}, as Rust has no target with that calling convention and "
        "no more instructions. cmake/cores.txt lists those that it has. ${KERNLET_PORTABLE_HINT}")
endfunction()

# Sets `result` to a release's archive for the C toolchain.
function(kernlet_find_archive result)
    kernlet_choose_core(core)
    get_filename_component(archive "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../lib/${core}/libkernlet.a" ABSOLUTE)
    if(NOT EXISTS "${archive}")
        message(FATAL_ERROR
            "This release of kernlet has no archive for ${core}. Use its repository in place of this "
            "folder, which builds one with Rust. ${KERNLET_PORTABLE_HINT}")
    endif()
    set(${result} "${archive}" PARENT_SCOPE)
endfunction()
