cmake_minimum_required(VERSION 3.22)
project(rosenblatt VERSION 0.2.0 DESCRIPTION "A perceptron engine" LANGUAGES CXX)

option(ROSENBLATT_COMMAND "Build the rosenblatt command" ON)
option(ROSENBLATT_PYTHON "Build the Python extension" OFF)
option(ROSENBLATT_TESTS "Build the tests" OFF)
option(ROSENBLATT_BENCH "Build the benchmark's C++ driver" OFF)
option(ROSENBLATT_FUZZ "Build the fuzzers (needs Clang)" OFF)
option(ROSENBLATT_MANYLINUX "Link for the self-contained wheel, as ./dev wheel does" OFF)
set(ROSENBLATT_SANITIZE "" CACHE STRING "Value of -fsanitize, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A fused multiply-add rounds once where the plain loop rounds twice, and would change the model.
add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # For aarch64, GCC 12 reads a view's `rows` from a `DataView` before it has stored the view there.
  add_compile_options(-fno-strict-aliasing)
endif()
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Clang warns of libstdc++'s own call to get_temporary_buffer, at every stable sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(ROSENBLATT_SANITIZE)
  add_compile_options(-fsanitize=${ROSENBLATT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ROSENBLATT_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Compile.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(rosenblatt STATIC ${library_sources})
add_library(rosenblatt::rosenblatt ALIAS rosenblatt)
target_compile_features(rosenblatt PUBLIC cxx_std_20)
target_compile_definitions(rosenblatt PRIVATE ROSENBLATT_VERSION="${PROJECT_VERSION}")
target_include_directories(rosenblatt
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_link_libraries(rosenblatt PRIVATE ${rosenblatt_linked_libraries})
foreach(headers IN LISTS rosenblatt_header_libraries)
  target_link_libraries(rosenblatt PRIVATE $<BUILD_INTERFACE:${headers}>)
endforeach()
target_precompile_headers(rosenblatt PRIVATE ${rosenblatt_common_headers})
rosenblatt_join_by_folder(rosenblatt)
rosenblatt_embed_page_parts(src/plot/html_report.cpp src/trace/player.cpp)
# Figures and pages spend their time in the code that they call, so they need little optimising.
set_source_files_properties(src/plot/html_report.cpp src/trace/player.cpp
  ${PROJECT_BINARY_DIR}/CMakeFiles/rosenblatt.dir/Unity/unity_src_plot_cxx.cxx
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

# The kernels keep vectors in arrays, which SVE's sizeless types forbid; Arm uses NEON.
add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

if(ROSENBLATT_MANYLINUX)
  include(cmake/Manylinux.cmake)
endif()
if(ROSENBLATT_COMMAND)
  add_subdirectory(cli)
endif()
if(ROSENBLATT_PYTHON)
  add_subdirectory(python)
endif()
if(ROSENBLATT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ROSENBLATT_BENCH)
  add_subdirectory(bench)
endif()
if(ROSENBLATT_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
