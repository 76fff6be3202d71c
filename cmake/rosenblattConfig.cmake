include(CMakeFindDependencyMacro)

# The library is static, so a program that uses it links to these as well.
find_dependency(Threads)
find_dependency(Iconv)
find_dependency(ZLIB)
find_dependency(fmt)
find_dependency(simdjson)
find_dependency(PkgConfig)
foreach(module IN ITEMS expat libarchive libhwy libzstd libutf8proc mpfr)
  pkg_check_modules(${module} REQUIRED QUIET IMPORTED_TARGET ${module})
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/rosenblattTargets.cmake)
