// The pause in a spin loop, for files that Highway does not compile for each target.
#pragma once

#include <hwy/cache_control.h>

namespace rosenblatt::simd {

/// Tells the processor that this thread is waiting in a loop.
inline void spin_pause() { hwy::Pause(); }

}  // namespace rosenblatt::simd
