# Defines kernlet::kernlet, the static library. Cargo builds it, through scripts/build-c-library.
cmake_minimum_required(VERSION 3.19)

file(STRINGS include/kernlet.h version_line REGEX "^#define KL_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(kernlet VERSION ${version} LANGUAGES C)

set(KERNLET_RUST_TARGET "" CACHE STRING
    "A core of cmake/cores.txt, or a Rust target. If empty, the C compiler's flags choose it.")
include(cmake/Core.cmake)
kernlet_choose_core(core)

set(KERNLET_CARGO_DIR "" CACHE PATH "Where Cargo builds, if several projects are to share that.")
set(cargo_dir "${PROJECT_BINARY_DIR}/cargo")
if(KERNLET_CARGO_DIR)
    set(cargo_dir "${KERNLET_CARGO_DIR}")
endif()
if(core)
    set(built "${cargo_dir}/c/${core}")
    set(libraries "${built}/libkernlet.a")
else()
    set(built "${cargo_dir}/c/host")
    set(libraries "${built}/libkernlet.a" "${built}/libkernlet.so")
endif()

# This always runs. Cargo knows what is out of date, and an unchanged library keeps its time.
add_custom_target(kernlet_build ALL
    COMMAND "${CMAKE_COMMAND}" -E env "CARGO_TARGET_DIR=${cargo_dir}" "AR=${CMAKE_AR}"
        "${PROJECT_SOURCE_DIR}/scripts/build-c-library" ${core}
    BYPRODUCTS ${libraries}
    VERBATIM)

add_library(kernlet INTERFACE)
add_library(kernlet::kernlet ALIAS kernlet)
add_dependencies(kernlet kernlet_build)
target_include_directories(kernlet INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(kernlet INTERFACE "${built}/libkernlet.a")

include(cmake/Install.cmake)
