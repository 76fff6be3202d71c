#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <optional>
#include <utility>

#include "bindings.hpp"
#include "rosenblatt/observer.hpp"

namespace rosenblatt::python {

/// Lets Python act while the library works without the GIL. An exception from a signal handler,
/// such as KeyboardInterrupt, or from a callback, cancels the work and is then raised.
class SignalObserver : public Observer {
 public:
  /// Returns `work()`, which runs without the GIL and should be given this observer.
  template <class Work>
  auto run(Work work) {
    std::optional<decltype(work())> result;
    try {
      const nb::gil_scoped_release released;
      result.emplace(work());
    } catch (...) {
      if (!raised_) throw;
    }
    if (raised_) std::rethrow_exception(raised_);
    return std::move(*result);
  }

  bool cancelled() override {
    // Taking the GIL can mean a wait for another thread, so it is done seldom.
    constexpr std::chrono::milliseconds interval{100};
    if (Clock::now() - last_check_ > interval) {
      call_python([] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
      });
      last_check_ = Clock::now();
    }
    return raised_ != nullptr;
  }

 protected:
  /// Runs `call` with the GIL held.
  void call_python(const std::function<void()>& call) {
    if (raised_) return;
    const nb::gil_scoped_acquire acquired;
    try {
      call();
    } catch (...) {
      raised_ = std::current_exception();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_check_ = Clock::now();
  std::exception_ptr raised_;
};

/// Returns `work(observer)`, run without the GIL and open to Ctrl-C.
template <class Work>
auto interruptibly(Work work) {
  SignalObserver observer;
  return observer.run([&] { return work(static_cast<Observer*>(&observer)); });
}

}  // namespace rosenblatt::python
