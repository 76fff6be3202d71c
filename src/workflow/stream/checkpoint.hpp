// Saves a streamed run now and then, and resumes it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "rosenblatt/stream.hpp"
#include "workflow/stream/spool.hpp"

namespace rosenblatt {

/// Where a streamed run stands.
struct StreamPosition {
  std::uint64_t epoch = 0;
  /// Segments of this epoch that are done.
  std::uint64_t segment = 0;
  bool finished = false;
};

/// Keeps a run's state in a file, and makes sure that a resumed run is the same run. Without a
/// file in the options, it does nothing.
class Checkpoint {
 public:
  /// Loads the file if the run resumes, and refuses to overwrite an unfinished run if it does not.
  Checkpoint(const StreamOptions& stream, const Recipe& recipe);

  [[nodiscard]] bool active() const { return !path_.empty(); }

  // The data's fingerprint is taken as it is read. A difference throws DataError.
  void take_bytes(std::span<const std::byte> bytes);
  void end_piece();
  void end_data(const Scanner& scan);

  /// The saved trainer, if training had begun.
  [[nodiscard]] std::optional<Trainer> resumed_trainer(unsigned threads) const;
  [[nodiscard]] StreamPosition resumed_position() const;

  [[nodiscard]] bool due() const;
  void save(const Trainer& trainer, const StreamPosition& position);
  /// Before training has begun. A resumed run's file is further on already, and stays as it is.
  void save_unstarted();

 private:
  struct State {
    std::string settings;
    std::uint64_t pieces = 0;
    std::uint32_t checksum = 0;
    bool whole_input = false;
    StreamPosition position;
    std::string trainer;

    void list(auto& archive) {
      archive(settings, pieces, checksum, whole_input, position.epoch, position.segment,
              position.finished, trainer);
    }
  };

  [[nodiscard]] static std::optional<State> parse(std::string_view bytes);
  void write();
  [[noreturn]] void refuse_data() const;

  std::string path_;
  std::chrono::duration<double> interval_;
  std::chrono::steady_clock::time_point last_save_ = std::chrono::steady_clock::now();
  std::chrono::duration<double> last_cost_{};
  std::uint32_t running_checksum_ = 0;
  State present_;
  std::optional<State> resumed_;
};

}  // namespace rosenblatt
