# A user's project. scripts/test-c copies it out of the checkout, with the sensor mesh as main.c.
cmake_minimum_required(VERSION 3.19)
project(app C)

if(ROUTE STREQUAL "subdirectory")
    add_subdirectory("${KERNLET}" kernlet)
elseif(ROUTE STREQUAL "fetch")
    include(FetchContent)
    FetchContent_Declare(kernlet GIT_REPOSITORY "${KERNLET}" GIT_TAG main)
    FetchContent_MakeAvailable(kernlet)
else()
    find_package(kernlet 0.1 REQUIRED)
endif()

add_executable(app main.c)
target_link_libraries(app kernlet::kernlet)
