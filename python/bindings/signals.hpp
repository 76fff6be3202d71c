// Runs the library without the GIL, open to Ctrl-C and safe while the interpreter exits.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <optional>
#include <thread>
#include <utility>

#include "bindings.hpp"
#include "rosenblatt/observer.hpp"

namespace rosenblatt::python {

/// Returns `call()`, which may wait for the GIL. Before Python 3.14, an exiting interpreter ends a
/// daemon thread at that point with `pthread_exit`, and unwinding C++ frames so aborts the process.
/// The thread sleeps for ever instead, as it does from 3.14 on.
template <class Call>
auto sleeping_at_exit(Call call) {
  try {
    return call();
  } catch (...) {
    // The unwinding of `pthread_exit` is no C++ exception.
    if (std::current_exception()) throw;
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

/// Releases the GIL for a scope. Use it in place of nanobind's guard, which aborts at exit.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    sleeping_at_exit([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Lets Python act while the library works without the GIL. An exception from a signal handler,
/// such as KeyboardInterrupt, or from a callback, cancels the work and is then raised.
class SignalObserver : public Observer {
 public:
  /// Returns `work()`, which runs without the GIL and should be given this observer.
  template <class Work>
  auto run(Work work) {
    std::optional<decltype(work())> result;
    try {
      const WithoutGil released;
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
    const PyGILState_STATE earlier = sleeping_at_exit(PyGILState_Ensure);
    try {
      sleeping_at_exit(std::cref(call));
    } catch (...) {
      raised_ = std::current_exception();
    }
    PyGILState_Release(earlier);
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
