# Builds the library from source, through scripts/build-c-library, and lists it in `libraries`.
set(core "")
if(KERNLET_RUST_TARGET OR CMAKE_CROSSCOMPILING)
    kernlet_choose_core(core)
endif()

set(KERNLET_CARGO_DIR "$ENV{KERNLET_CARGO_DIR}" CACHE PATH "Where Cargo builds, if several projects are to share that.")
set(cargo_dir "${CMAKE_CURRENT_BINARY_DIR}/cargo")
if(KERNLET_CARGO_DIR)
    set(cargo_dir "${KERNLET_CARGO_DIR}")
endif()
if(core)
    set(libraries "${cargo_dir}/c/${core}/libkernlet.a")
else()
    set(libraries "${cargo_dir}/c/host/libkernlet.a" "${cargo_dir}/c/host/libkernlet.so")
endif()

# This always runs. Cargo knows what is out of date, and an unchanged library keeps its time.
add_custom_target(kernlet_build ALL
    COMMAND "${CMAKE_COMMAND}" -E env "CARGO_TARGET_DIR=${cargo_dir}" "AR=${CMAKE_AR}"
        bash "${CMAKE_CURRENT_SOURCE_DIR}/scripts/build-c-library" ${core}
    BYPRODUCTS ${libraries}
    VERBATIM)
