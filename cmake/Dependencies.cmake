# Everything comes from the system. A missing library is reported by its Debian package.
function(rosenblatt_missing what package)
  message(FATAL_ERROR "Rosenblatt needs ${what}. On Debian or Ubuntu: apt-get install ${package}")
endfunction()

macro(rosenblatt_require name package)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    rosenblatt_missing(${name} ${package})
  endif()
endmacro()

macro(rosenblatt_require_module name package)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${name})
  if(NOT ${name}_FOUND)
    rosenblatt_missing(${name} ${package})
  endif()
endmacro()

find_package(Threads REQUIRED)
rosenblatt_require(PkgConfig pkg-config)
rosenblatt_require(Iconv libc6-dev)
rosenblatt_require(ZLIB zlib1g-dev)
rosenblatt_require(fmt libfmt-dev)
rosenblatt_require(simdjson libsimdjson-dev)
rosenblatt_require(FastFloat libfast-float-dev)
rosenblatt_require_module(expat libexpat1-dev)
rosenblatt_require_module(libhwy libhwy-dev)
rosenblatt_require_module(libarchive libarchive-dev)
rosenblatt_require_module(libzstd libzstd-dev)
rosenblatt_require_module(libutf8proc libutf8proc-dev)
rosenblatt_require_module(mpfr libmpfr-dev)

set(rosenblatt_linked_libraries Threads::Threads Iconv::Iconv ZLIB::ZLIB fmt::fmt simdjson::simdjson
  PkgConfig::expat PkgConfig::libarchive PkgConfig::libhwy PkgConfig::libzstd
  PkgConfig::libutf8proc PkgConfig::mpfr)
set(rosenblatt_header_libraries FastFloat::fast_float)
