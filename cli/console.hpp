// Signals, notices and the progress line.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/error.hpp"
#include "rosenblatt/observer.hpp"

namespace rosenblatt::cli {

/// Turns Ctrl-C into `Console::cancelled`. Work that has not ended soon afterwards, such as a
/// blocked read, is ended by the signal itself; no output file suffers from that.
void catch_signals();
/// If a signal came, dies of it, so that the shell sees an interrupted command.
void end_if_signalled();
/// Lets work that must finish after Ctrl-C, such as a checkpoint, take its time.
void extend_grace();

/// The command's spelling of an option: `--skip-lines 2`, `--no-header`.
[[nodiscard]] std::string as_flag(const OptionMention& option);

/// Remarks, with the options that they mention as flags.
[[nodiscard]] std::vector<std::string> spelt(std::vector<std::string> remarks);

/// One terminal-safe line on standard error, with the options that it mentions as flags.
void notice(std::string_view text);

/// Carries Ctrl-C to the library, and shows a progress line for long work if standard error is a
/// terminal. After a run that ended as `interrupted`, throw `Interrupted` rather than commit.
class Console : public Observer {
 public:
  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override;

  bool cancelled() override;
  void on_pass(const Pass& pass) override;
  void on_progress(std::string_view task, std::uint64_t done, std::uint64_t total) override;

  /// Removes the progress line and restarts the count of epochs. Call it before printing.
  void clear();
  /// Shows no progress if results go to the terminal meanwhile, since the two would mingle.
  void yield_to(const std::string& output);

 private:
  [[nodiscard]] bool due();

  bool terminal_;
  std::chrono::steady_clock::time_point next_draw_;
  std::uint64_t epochs_ = 0;
};

}  // namespace rosenblatt::cli
