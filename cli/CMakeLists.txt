rosenblatt_require(CLI11 libcli11-dev)

file(GLOB command_sources CONFIGURE_DEPENDS *.cpp)
add_executable(rosenblatt_command ${command_sources})
set_target_properties(rosenblatt_command PROPERTIES
  OUTPUT_NAME rosenblatt RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(rosenblatt_command PRIVATE rosenblatt CLI11::CLI11 FastFloat::fast_float
  fmt::fmt Threads::Threads)
rosenblatt_join_by_folder(rosenblatt_command)
# These files only translate; the library is what needs optimising.
target_compile_options(rosenblatt_command PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(rosenblatt_command PRIVATE ROSENBLATT_VERSION="${PROJECT_VERSION}")

if(SKBUILD)
  install(TARGETS rosenblatt_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS rosenblatt_command)
endif()

# The command prints its own man page and completion scripts.
function(rosenblatt_install_printed file folder)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:rosenblatt_command>\" ${ARGN}
    OUTPUT_FILE \"${CMAKE_CURRENT_BINARY_DIR}/${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${folder})
endfunction()

if(NOT SKBUILD AND NOT CMAKE_CROSSCOMPILING)
  set(data ${CMAKE_INSTALL_DATADIR})
  rosenblatt_install_printed(rosenblatt.1 ${CMAKE_INSTALL_MANDIR}/man1 man)
  rosenblatt_install_printed(rosenblatt.bash ${data}/bash-completion/completions "completion bash")
  rosenblatt_install_printed(_rosenblatt ${data}/zsh/site-functions "completion zsh")
  rosenblatt_install_printed(rosenblatt.fish ${data}/fish/vendor_completions.d "completion fish")
endif()
