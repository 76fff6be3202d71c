# One program for each source: bench/NAME.cpp becomes build/bench/NAME.
file(GLOB drivers CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS drivers)
  get_filename_component(driver ${source} NAME_WE)
  add_executable(${driver} ${source})
  target_link_libraries(${driver} PRIVATE rosenblatt)
endforeach()
