# Sets `result` to the Rust target that matches the C toolchain, or to "" for the host.
function(kernlet_choose_rust_target result)
    if(KERNLET_RUST_TARGET OR NOT CMAKE_CROSSCOMPILING)
        set(${result} "${KERNLET_RUST_TARGET}" PARENT_SCOPE)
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
            "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rust_target.h"
        OUTPUT_VARIABLE answer)
    if(NOT answer MATCHES "rust_target \"([^\"]+)\"")
        message(FATAL_ERROR
            "kernlet cannot tell the Rust target from ${CMAKE_C_COMPILER} ${flags} ${options}. "
            "Put the CPU flags in CMAKE_C_FLAGS, or set KERNLET_RUST_TARGET.")
    endif()
    set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()
