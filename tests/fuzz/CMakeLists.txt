if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "The fuzzers need Clang. Configure with -DCMAKE_CXX_COMPILER=clang++-19")
endif()

target_compile_options(rosenblatt PRIVATE -fsanitize=fuzzer-no-link)
# The arithmetic kernels are not what is fuzzed, and take minutes to instrument for every target.
set(arithmetic ${rosenblatt_kernels})
list(FILTER arithmetic EXCLUDE REGEX "/src/read/")
set_property(SOURCE ${arithmetic} TARGET_DIRECTORY rosenblatt
  APPEND PROPERTY COMPILE_DEFINITIONS HWY_COMPILE_ONLY_SCALAR)
set(CMAKE_UNITY_BUILD OFF)

foreach(parser IN ITEMS csv libsvm formats xlsx labels model)
  add_executable(fuzz_${parser} ${parser}.cpp harness.cpp)
  target_compile_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${parser} PRIVATE rosenblatt)
endforeach()
