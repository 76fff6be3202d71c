// The checkpoint file: the settings, a checksum of the data, the position and the trainer.
#include "workflow/stream/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/sealed_bytes.hpp"
#include "io/files.hpp"
#include "model/schema_json.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/output.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view signature = "rosenblatt checkpoint " ROSENBLATT_VERSION "\n";
constexpr std::string_view any_release = signature.substr(0, signature.rfind(' '));

template <class Range>
std::uint32_t checksum_of_array(const Range& values, std::uint32_t before = 0) {
  const auto bytes = std::as_bytes(std::span(values));
  return checksum_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, before);
}

template <class T>
std::string spelt(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return std::string(name_of(value));
  } else {
    return fmt::format("{}", value);
  }
}

template <class T>
std::string spelt(const std::optional<T>& value) {
  return value ? spelt(*value) : "unset";
}

/// A line for each thing, other than the data, that the result depends on.
std::string settings_of(const Recipe& recipe, const StreamOptions& stream) {
  std::string lines = "algorithm " + spelt(recipe.options.algorithm) + '\n';
  for_each_recorded_option(recipe.options, [&](const char* name, const auto& member, const char*) {
    lines += fmt::format("{} {}\n", name, spelt(member));
  });
  lines += fmt::format("class weights [{}", fmt::join(recipe.options.class_weights, " "));
  for (const auto& [name, weight] : recipe.class_weights) {
    lines += fmt::format(" {}={}", terminal_safe(name), weight);
  }
  const LinearRule start = recipe.start.value_or(LinearRule{});
  const std::uint32_t checksum =
      recipe.from != nullptr ? checksum_of(model_to_text(*recipe.from))
                             : checksum_of_array(start.bias, checksum_of_array(start.weights));
  return lines + fmt::format("]\ninitial model of checksum {}\nsegments of {} bytes\n", checksum,
                             stream.segment_bytes);
}

/// The first line of `text` that `other` does not have in the same place.
std::string_view differing_line(std::string_view text, std::string_view other) {
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(text, other).in1 - text.begin());
  const std::size_t start = text.substr(0, at).rfind('\n') + 1;
  return text.substr(start, text.find('\n', start) - start);
}

/// `--checkpoint *.csv`, as if it were a switch, must not cost the first data file.
void refuse_other_file(const std::string& path) {
  std::array<char, any_release.size()> start{};
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), start.size());
  if (file.gcount() == 0 || std::ranges::equal(start, any_release)) return;
  throw DataError("this file is not a checkpoint, and would be overwritten; choose another path",
                  {path});
}

}  // namespace

Checkpoint::Checkpoint(const StreamOptions& stream, const Recipe& recipe)
    : path_(stream.checkpoint), interval_(stream.checkpoint_seconds) {
  if (stream.resume && !active()) throw OptionError("there is no checkpoint file to resume from");
  if (!active()) return;
  if (path_ == "-") throw OptionError("a checkpoint needs a file, not standard output");
  // Finds out now, not after the reading, that the file cannot be written.
  const Output trial(path_);
  present_.settings = settings_of(recipe, stream);
  if (!stream.resume) {
    if (!can_reread({path_})) return;
    refuse_other_file(path_);
    const auto earlier = parse(read_file(path_));
    if (earlier && !earlier->trainer.empty() && !earlier->position.finished) {
      throw DataError("this checkpoint holds an unfinished run; resume it (" + option_on("resume") +
                          "), or delete it",
                      {path_});
    }
    return;
  }
  resumed_ = parse(read_file(path_));
  if (!resumed_) {
    throw DataError("this is not a checkpoint of this release, or it is damaged", {path_});
  }
  if (resumed_->settings != present_.settings) {
    throw DataError(fmt::format("the checkpoint was made with other options: it has '{}', and this "
                                "run has '{}'; give the same options, or start without resuming",
                                differing_line(resumed_->settings, present_.settings),
                                differing_line(present_.settings, resumed_->settings)),
                    {path_});
  }
}

std::optional<Checkpoint::State> Checkpoint::parse(std::string_view bytes) {
  State state;
  if (!unseal(signature, bytes, [&state](auto& archive) { state.list(archive); })) return {};
  return state;
}

void Checkpoint::write() {
  write_file(path_, seal(signature, [this](auto& archive) { present_.list(archive); }));
  last_save_ = std::chrono::steady_clock::now();
}

void Checkpoint::refuse_data() const {
  throw DataError(
      "the checkpoint was made with other data; give the same files and reading options, or start "
      "without resuming",
      {path_});
}

void Checkpoint::take_bytes(std::span<const std::byte> bytes) {
  if (active()) running_checksum_ = checksum_of_array(bytes, running_checksum_);
}

void Checkpoint::end_piece() {
  ++present_.pieces;
  present_.checksum = running_checksum_;
  if (resumed_ && !resumed_->whole_input && resumed_->pieces == present_.pieces &&
      resumed_->checksum != present_.checksum) {
    refuse_data();
  }
  if (due()) save_unstarted();
}

void Checkpoint::end_data(const Scanner& scan) {
  if (!active()) return;
  present_.whole_input = true;
  const auto take_name = [&](const std::string& name) {
    present_.checksum = checksum_of(name + '\n', present_.checksum);
  };
  for (const std::string& name : scan.classes()) take_name(name);
  JsonWriter schema;
  write_schema(schema, scan.schema());
  take_name(schema.finish());
  // The rows hold words as codes in order of appearance, which a swap of two words leaves the same.
  present_.checksum = checksum_of_array(scan.class_of_spelling(), present_.checksum);
  present_.checksum = checksum_of_array(scan.category_of_code(), present_.checksum);
  if (resumed_ && (resumed_->whole_input ? resumed_->checksum != present_.checksum
                                         : resumed_->pieces > present_.pieces)) {
    refuse_data();
  }
}

std::optional<Trainer> Checkpoint::resumed_trainer(unsigned threads) const {
  if (!resumed_ || resumed_->trainer.empty()) return std::nullopt;
  Trainer trainer = Trainer::load(resumed_->trainer);
  Options options = trainer.options();
  options.threads = threads;
  trainer.set_options(options);
  return trainer;
}

StreamPosition Checkpoint::resumed_position() const {
  return resumed_ ? resumed_->position : StreamPosition{};
}

bool Checkpoint::due() const {
  constexpr double runs_per_save = 20;
  return active() && std::chrono::steady_clock::now() - last_save_ >=
                         std::max(interval_, runs_per_save * last_cost_);
}

void Checkpoint::save(const Trainer& trainer, const StreamPosition& position) {
  if (!active()) return;
  const auto start = std::chrono::steady_clock::now();
  present_.position = position;
  present_.trainer = trainer.save();
  write();
  present_.trainer = std::string();
  last_cost_ = last_save_ - start;
}

void Checkpoint::save_unstarted() {
  if (active() && !resumed_) write();
}

}  // namespace rosenblatt
