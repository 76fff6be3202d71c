# Makes the player's HTML, CSS and JavaScript into string constants, so that the page needs no files.
foreach(part IN ITEMS html css js)
  set(source ${CMAKE_CURRENT_LIST_DIR}/player/player.${part})
  file(READ ${source} player_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/player/parts.hpp.in generated/player_parts.hpp @ONLY)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/player.cpp
  PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
