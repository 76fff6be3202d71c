rosenblatt_require(GTest "libgtest-dev libgmock-dev" CONFIG)

# One program for each folder of the library.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cpp cpp/*)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS cpp/${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_test ${sources})
  # The library is what needs optimising; its tests compile several times sooner without.
  target_compile_options(${folder}_test PRIVATE -O0)
  target_include_directories(${folder}_test PRIVATE ${PROJECT_SOURCE_DIR}/src cpp)
  target_link_libraries(${folder}_test PRIVATE rosenblatt GTest::gmock_main
    ${rosenblatt_linked_libraries} ${rosenblatt_header_libraries})
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

if(NOT ROSENBLATT_SANITIZE)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
  add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  add_test(NAME package COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/package ${CMAKE_CURRENT_BINARY_DIR}/package
    --build-generator ${CMAKE_GENERATOR} --build-options -DCMAKE_PREFIX_PATH=${prefix}
    --test-command outside)
  set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
  set_tests_properties(package PROPERTIES FIXTURES_REQUIRED installed
    PASS_REGULAR_EXPRESSION "converged after 7 updates: 1 1 -1")
endif()
