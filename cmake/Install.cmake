include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rosenblatt)
install(TARGETS rosenblatt EXPORT rosenblattTargets)
install(DIRECTORY include/rosenblatt TYPE INCLUDE)
install(EXPORT rosenblattTargets NAMESPACE rosenblatt:: DESTINATION ${config_folder})
write_basic_package_version_file(rosenblattConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/rosenblattConfig.cmake ${PROJECT_BINARY_DIR}/rosenblattConfigVersion.cmake
  DESTINATION ${config_folder})
