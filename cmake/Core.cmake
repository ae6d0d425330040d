# Sets `result` to the argument of scripts/build-c-library: the row of cores.txt that matches the C
# toolchain, what the user has chosen, or "" for the host.
function(kernlet_choose_core result)
    if(KERNLET_RUST_TARGET OR NOT CMAKE_CROSSCOMPILING)
        set(${result} "${KERNLET_RUST_TARGET}" PARENT_SCOPE)
        if(KERNLET_RUST_TARGET)
            message(STATUS "kernlet: Rust target ${KERNLET_RUST_TARGET}")
        endif()
        return()
    endif()

    # The preprocessor knows the CPU and float ABI, however the flags spell them.
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
    get_directory_property(options COMPILE_OPTIONS)
    list(FILTER options INCLUDE REGEX "^(-m|--target=)")
    if(CMAKE_C_COMPILER_TARGET)
        list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
    endif()
    execute_process(
        COMMAND "${CMAKE_C_COMPILER}" ${flags} ${options} -E -P
            "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/core.h"
        OUTPUT_VARIABLE answer)
    if(NOT answer MATCHES "architecture \"(.+)\".*fpu \"(.+)\".*abi \"(.+)\"")
        message(FATAL_ERROR
            "kernlet cannot tell the Rust target from ${CMAKE_C_COMPILER} ${flags} ${options}. "
            "Put the CPU flags in CMAKE_C_FLAGS, or set KERNLET_RUST_TARGET.")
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
        "kernlet has no build for ${described}. cmake/cores.txt lists those that it has.")
endfunction()
