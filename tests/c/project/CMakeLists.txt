# A user's project. tests/checks/c copies it out of the checkout, with the sensor mesh as main.c.
cmake_minimum_required(VERSION 3.19)
project(app C)

set(library kernlet::kernlet)
if(ROUTE STREQUAL "subdirectory")
    add_subdirectory("${KERNLET}" kernlet)
elseif(ROUTE STREQUAL "zephyr")
    # How Zephyr adds a module, and what it links an application with.
    add_library(zephyr_interface INTERFACE)
    set(CONFIG_KERNLET y)
    set(ZEPHYR_CURRENT_CMAKE_DIR "${KERNLET}")
    add_subdirectory("${ZEPHYR_CURRENT_CMAKE_DIR}" kernlet)
    set(library zephyr_interface)
elseif(ROUTE STREQUAL "fetch")
    include(FetchContent)
    FetchContent_Declare(kernlet GIT_REPOSITORY "${KERNLET}" GIT_TAG main)
    FetchContent_MakeAvailable(kernlet)
else()
    find_package(kernlet 0.1 REQUIRED)
endif()

add_executable(app main.c)
target_link_libraries(app ${library})
