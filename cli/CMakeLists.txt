rosenblatt_require(CLI11 libcli11-dev)

file(GLOB command_sources CONFIGURE_DEPENDS *.cpp)
add_executable(rosenblatt_command ${command_sources})
set_target_properties(rosenblatt_command PROPERTIES
  OUTPUT_NAME rosenblatt RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(rosenblatt_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rosenblatt_command PRIVATE rosenblatt CLI11::CLI11 fmt::fmt Threads::Threads)
# These files only translate; the library is what needs optimising.
target_compile_options(rosenblatt_command PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(rosenblatt_command PRIVATE ROSENBLATT_VERSION="${PROJECT_VERSION}")

if(SKBUILD)
  install(TARGETS rosenblatt_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS rosenblatt_command)
endif()
