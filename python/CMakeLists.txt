find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  rosenblatt_missing("Python 3.11 or later, with its headers" python3-dev)
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/rosenblatt)

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
# Symbols stay for profilers; scikit-build-core strips those of a wheel.
set(module _core NB_SUPPRESS_WARNINGS NOSTRIP ${bindings})
if(ROSENBLATT_MANYLINUX)
  # The stable ABI of Python 3.11 is too small for nanobind's runtime, which comes as a package.
  nanobind_add_module(${module} BACKEND_MODULE nanobind_backend)
else()
  nanobind_add_module(${module})
  set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
endif()
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(_core PRIVATE ROSENBLATT_VERSION="${PROJECT_VERSION}")
rosenblatt_join_by_folder(_core)
target_link_libraries(_core PRIVATE rosenblatt)

nanobind_add_stub(python_package MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
  DEPENDS _core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION rosenblatt)
  install(FILES ${package}/_core.pyi DESTINATION rosenblatt)
else()
  # Links beside the extension make this folder importable, and edits need no rebuild.
  file(GLOB old_links ${package}/*.py)
  file(REMOVE ${old_links} ${package}/py.typed)
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS rosenblatt/*.py rosenblatt/py.typed)
  foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
