// A trainer's state as bytes: a tag, the members as they lie in memory, and a CRC-32.
#include <zlib.h>

#include <cstring>
#include <type_traits>

#include "rosenblatt/error.hpp"
#include "train/state.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view tag = "rosenblatt trainer " ROSENBLATT_VERSION "\n";

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

[[noreturn]] void refuse() {
  throw DataError("the trainer's state is damaged, or was saved by another release");
}

/// Writes or reads, so that one list of members serves both directions.
template <bool Loading>
struct Archive {
  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  void transfer_bytes(void* memory, std::size_t size) {
    if (size == 0) return;
    if constexpr (Loading) {
      if (size > bytes.size()) refuse();
      std::memcpy(memory, bytes.data(), size);
      bytes.remove_prefix(size);
    } else {
      bytes.append(static_cast<const char*>(memory), size);
    }
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void transfer(T& value) {
    transfer_bytes(&value, sizeof value);
  }

  template <class T>
  void transfer(std::optional<T>& value) {
    bool present = value.has_value();
    transfer(present);
    if constexpr (Loading) value = present ? std::optional<T>(T{}) : std::nullopt;
    if (present) transfer(*value);
  }

  template <class T, class Allocator>
  void transfer(std::vector<T, Allocator>& values) {
    std::uint64_t size = values.size();
    transfer(size);
    if constexpr (Loading) {
      if (size > bytes.size()) refuse();
      values.resize(size);
    }
    if constexpr (std::is_arithmetic_v<T>) {
      transfer_bytes(values.data(), size * sizeof(T));
    } else {
      for (T& value : values) transfer(value);
    }
  }

  // These have padding or storage of their own.
  void transfer(EpochCounts& counts) { (*this)(counts.updates, counts.loss, counts.active); }
  void transfer(LinearRule& rule) { (*this)(rule.weights, rule.bias); }
  void transfer(Pass& p) { (*this)(p.steps, p.updates, p.loss, p.validation_accuracy); }

  void transfer(Options& options) {
    (*this)(options.algorithm, options.class_weights);
    for_each_option(options,
                    [this](auto /*name*/, auto& value, auto /*help*/) { transfer(value); });
  }

  /// All but the three values that construct a state.
  void transfer(Trainer::State& state) {
    Setup& setup = state.setup;
    (*this)(setup.calibrated, setup.scaling.shift, setup.scaling.factor, setup.mean_square_norm,
            setup.total_variance, setup.balanced_weights);
    Weights& w = state.primal("be saved in training").weights;
    (*this)(w.layout, w.hyperplanes, w.stored, w.average_offset, w.l1_applied, w.clipped_until);
    Report& r = state.report;
    (*this)(r.stop_reason, r.epochs, r.steps, r.updates, r.cycle_updates, r.margin, r.history);
    Stopping& s = state.stopping;
    (*this)(s.mistakes, s.validation_error, s.losses, s.cycles.saved, s.cycles.updates_when_saved,
            s.cycles.notes_since_saved, s.cycles.interval, s.gave_up, s.overlap, s.probe.values,
            s.probe.labels);
    (*this)(state.position, state.epoch_counts, state.most_updates, state.start);
  }

  std::conditional_t<Loading, std::string_view, std::string> bytes;
};

}  // namespace

std::string Trainer::save() const {
  Archive<false> archive{std::string(tag)};
  archive(state_->setup.features, state_->setup.classes, state_->setup.options, *state_);
  std::uint32_t sum = checksum(archive.bytes);
  archive(sum);
  return std::move(archive.bytes);
}

Trainer Trainer::load(std::string_view bytes) {
  std::uint32_t sum = 0;
  if (!bytes.starts_with(tag) || bytes.size() < tag.size() + sizeof sum) refuse();
  Archive<true>{bytes.substr(bytes.size() - sizeof sum)}(sum);
  bytes.remove_suffix(sizeof sum);
  if (sum != checksum(bytes)) refuse();

  Archive<true> archive{bytes.substr(tag.size())};
  std::size_t features = 0;
  std::size_t classes = 0;
  Options options;
  archive(features, classes, options);
  auto state = std::make_unique<State>(Setup(features, classes, options));
  archive(*state);
  if (!archive.bytes.empty()) refuse();
  state->setup.transform = simd::Transform(state->setup.scaling);
  return Trainer(std::move(state));
}

}  // namespace rosenblatt
