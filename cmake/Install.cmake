# The header, the libraries, a CMake package and a pkg-config file. All of them can be moved.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(KERNLET_INSTALL "Let cmake --install install kernlet" ${is_top_level})
if(NOT KERNLET_INSTALL)
    return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/kernlet")
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

configure_package_config_file(cmake/kernletConfig.cmake.in kernletConfig.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(kernletConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/kernlet.pc.in kernlet.pc @ONLY)

install(FILES include/kernlet.h TYPE INCLUDE)
install(FILES ${libraries} TYPE LIB)
install(FILES "${PROJECT_BINARY_DIR}/kernletConfig.cmake" cmake/Model.cmake
    "${PROJECT_BINARY_DIR}/kernletConfigVersion.cmake" DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/kernlet.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
