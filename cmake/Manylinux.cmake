# Links for the self-contained wheel. Every library not named here stays shared, and auditwheel
# bundles it. Those under the LGPL (MPFR, GMP and Nettle) must stay so, for users to replace them.

# The shared libarchive would bring libxml2 and 30 MB of ICU, for formats that are never read.
set_property(TARGET PkgConfig::libarchive
  PROPERTY INTERFACE_LINK_LIBRARIES -l:libarchive.a bz2 lzma nettle z zstd)
# auditwheel would leave Expat to the system, but slim container images lack it.
set_property(TARGET PkgConfig::expat PROPERTY INTERFACE_LINK_LIBRARIES -l:libexpat.a)
# Their symbols stay private, so that another copy in the process is never called in their place.
target_link_options(rosenblatt INTERFACE LINKER:--exclude-libs,ALL)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(old_glibc OBJECT release/old_glibc.cpp)
  target_link_libraries(rosenblatt INTERFACE $<TARGET_OBJECTS:old_glibc>)
  add_dependencies(rosenblatt old_glibc)
endif()
