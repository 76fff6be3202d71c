rosenblatt_require(GTest "libgtest-dev libgmock-dev" CONFIG)
rosenblatt_require(nlohmann_json nlohmann-json3-dev)
include(GoogleTest)
# Test files keep their helpers' names to themselves.
set(CMAKE_UNITY_BUILD OFF)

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
  target_link_libraries(${folder}_test PRIVATE rosenblatt GTest::gmock_main nlohmann_json::nlohmann_json
    ${rosenblatt_linked_libraries} ${rosenblatt_header_libraries})
  if(first_test)
    target_precompile_headers(${folder}_test REUSE_FROM ${first_test})
  else()
    set(first_test ${folder}_test)
    target_precompile_headers(${first_test} PRIVATE ${rosenblatt_common_headers} <gmock/gmock.h>)
  endif()
  # CTest gets each test by itself, so that it can tell one that skipped from one that passed.
  gtest_discover_tests(${folder}_test TEST_PREFIX ${folder}. NO_PRETTY_VALUES
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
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
