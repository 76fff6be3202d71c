# What keeps a first build short: standard headers are parsed once, and the files of a folder are
# compiled as one. With -DCMAKE_UNITY_BUILD=OFF, an edit recompiles one file instead of its folder.
if(PROJECT_IS_TOP_LEVEL)
  option(CMAKE_UNITY_BUILD "Compile the files of each folder as one" ON)
endif()

set(rosenblatt_common_headers <algorithm> <array> <atomic> <chrono> <cmath> <functional> <map>
  <memory> <mutex> <numeric> <optional> <span> <string> <unordered_map> <variant> <vector>
  <fmt/format.h>)

# GCC takes a joined file for a header, and warns of the types in its anonymous namespace.
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-subobject-linkage)
endif()

# Joins a target's files by folder. A file of vector kernels stays alone, since Highway includes it
# again for each instruction set. Those files are listed in `rosenblatt_kernels`.
function(rosenblatt_join_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} for_each_target REGEX "hwy/foreach_target.h")
    if(for_each_target)
      list(APPEND rosenblatt_kernels ${source})
      # After a precompiled header, GCC's target pragmas lose track of the optimisation level.
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    else()
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set(rosenblatt_kernels ${rosenblatt_kernels} PARENT_SCOPE)
endfunction()

# Makes each HTML, CSS and JavaScript file into a string literal, so that pages need no files at run
# time: in the given sources, `#include "player.css.inc"` is the text of player.css.
function(rosenblatt_embed_page_parts)
  file(GLOB_RECURSE parts CONFIGURE_DEPENDS src/*.html src/*.css src/*.js)
  foreach(part IN LISTS parts)
    cmake_path(GET part FILENAME name)
    file(READ ${part} text)
    file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
  endforeach()
  set_source_files_properties(${ARGN} PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
endfunction()
