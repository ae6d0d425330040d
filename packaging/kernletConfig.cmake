# For find_package(kernlet), with this folder in kernlet_DIR or CMAKE_PREFIX_PATH.
if(NOT TARGET kernlet::kernlet)
    cmake_policy(PUSH)
    cmake_policy(VERSION 3.19)
    include("${CMAKE_CURRENT_LIST_DIR}/cmake/Core.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/cmake/Model.cmake")
    kernlet_find_archive(kernlet_archive)
    add_library(kernlet::kernlet STATIC IMPORTED)
    set_target_properties(kernlet::kernlet PROPERTIES
        IMPORTED_LOCATION "${kernlet_archive}"
        INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")
    cmake_policy(POP)
endif()
