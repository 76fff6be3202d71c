// Stands in for the two functions that would tie a wheel built on Debian 12 to a glibc after 2.34,
// which is that of RHEL 9 and Amazon Linux 2023.
#include <sys/random.h>

#include <cerrno>
#include <cstddef>

#pragma GCC visibility push(hidden)
extern "C" {

/// Expat salts its hash tables with this, which came in 2.36.
void arc4random_buf(void* buffer, std::size_t size) {
  for (auto* next = static_cast<char*>(buffer); size != 0;) {
    const ssize_t got = getrandom(next, size, 0);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) __builtin_abort();
    next += got;
    size -= static_cast<std::size_t>(got);
  }
}

/// 2.35 added a version of `hypot`, and kept the old one.
[[gnu::visibility("default")]] double first_hypot(double x, double y);
asm(".symver first_hypot, hypot@GLIBC_2.2.5");
double hypot(double x, double y) { return first_hypot(x, y); }

}  // extern "C"
#pragma GCC visibility pop
