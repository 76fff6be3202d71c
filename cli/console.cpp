// Handles Ctrl-C, and writes notices and progress to standard error.
#include "console.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "rosenblatt/output.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<int> received_signal{0};
std::atomic<bool> line_shown{false};

void erase_line() {
  constexpr std::string_view erase = "\r\x1b[K";
  if (line_shown.exchange(false)) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, erase.data(), erase.size());
  }
}

void draw_line(const std::string& text) {
  constexpr std::size_t width = 78;
  line_shown = true;
  write_standard_error("\r\x1b[K" + shorten(terminal_safe(text), width));
}

void set_timer(timeval delay) {
  const itimerval timer{.it_value = delay};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

/// The second signal, be it the user's or the timer's, ends the process.
void on_signal(int number) {
  int none = 0;
  constexpr timeval grace{.tv_usec = 600'000};
  if (received_signal.compare_exchange_strong(none, number)) {
    set_timer(grace);
  } else {
    end_if_signalled();
  }
}

}  // namespace

void catch_signals() {
  // A shell ignores SIGINT for a background job, and nohup ignores SIGHUP. They stay so.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) std::signal(number, on_signal);
  }
  std::signal(SIGALRM, on_signal);
  std::signal(SIGPIPE, SIG_DFL);
  // Past a limit on file size, the write then fails with an error that can be reported.
  std::signal(SIGXFSZ, SIG_IGN);
}

void end_if_signalled() {
  const int number = received_signal;
  if (number == 0) return;
  erase_line();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void extend_grace() { set_timer({.tv_sec = 60}); }

std::string as_flag(const OptionMention& option) {
  std::string name(option.name == "class_weights" ? "class_weight" : option.name);
  std::ranges::replace(name, '_', '-');
  if (option.form == OptionMention::Form::with_value) name.append(" ").append(option.value);
  return (option.form == OptionMention::Form::off ? "--no-" : "--") + name;
}

std::vector<std::string> spelt(std::vector<std::string> remarks) {
  for (std::string& remark : remarks) remark = spell_options(remark, as_flag);
  return remarks;
}

void notice(std::string_view text) {
  erase_line();
  write_standard_error("rosenblatt: " + terminal_safe(spell_options(text, as_flag)) + '\n');
}

Console::Console()
    : terminal_(isatty(STDERR_FILENO) != 0), next_draw_(std::chrono::steady_clock::now() + 400ms) {}

Console::~Console() { erase_line(); }

bool Console::cancelled() { return received_signal != 0; }

bool Console::due() {
  if (!terminal_) return false;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return false;
  next_draw_ = now + 100ms;
  return true;
}

void Console::on_pass(const Pass& pass) {
  ++epochs_;
  if (!due()) return;
  draw_line("epoch " + grouped(epochs_) + ": " + counted(pass.updates, "update") + ", mean loss " +
            short_number(pass.loss, 4));
}

void Console::on_progress(std::string_view task, std::uint64_t done, std::uint64_t total) {
  if (!due()) return;
  const double share = static_cast<double>(done) / static_cast<double>(total);
  draw_line(std::string(task) + ": " +
            (total == 0 ? grouped(done) : std::to_string(static_cast<int>(100 * share)) + "%"));
}

void Console::yield_to(const std::string& output) {
  if (output == "-" && isatty(STDOUT_FILENO) != 0) terminal_ = false;
}

void Console::clear() {
  erase_line();
  epochs_ = 0;
}

}  // namespace rosenblatt::cli
