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
