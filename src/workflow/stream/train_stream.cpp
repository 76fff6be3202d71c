// Trains out of core: parses the input into a cache on disk, then runs epochs over its segments.
#include <utility>

#include "base/random.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/stream.hpp"
#include "workflow/stream/checkpoint.hpp"
#include "workflow/stream/early_epoch.hpp"
#include "workflow/stream/segments.hpp"

namespace rosenblatt {
namespace {

bool makes_one_epoch(const Options& options) {
  return options.epochs == 1U || options.max_epochs == 1U;
}

Trained result_of(const Trainer& trainer, const Contents& contents) {
  Trained trained{trainer.model(contents.classes), trainer.report()};
  trained.model.schema = contents.schema;
  return trained;
}

/// Every nth batch, where n doubles whenever the sample outgrows its memory.
class EvenSample {
 public:
  void offer(ParsedBatch batch) {
    constexpr std::size_t most_bytes = std::size_t{16} << 20U;
    if (batch.rows() == 0 || offered_++ % stride_ != 0) return;
    bytes_ += batch.bytes();
    batches_.push_back(std::move(batch));
    if (bytes_ <= most_bytes) return;
    std::vector<ParsedBatch> kept;
    for (std::size_t i = 0; i < batches_.size(); i += 2) kept.push_back(std::move(batches_[i]));
    batches_ = std::move(kept);
    bytes_ /= 2;
    stride_ *= 2;
  }

  [[nodiscard]] Confusion measure(const Model& model, const Scanner& scan) {
    Confusion confusion;
    for (ParsedBatch& batch : batches_) {
      const Encoded rows = scan.encode(std::move(batch.parsed));
      confusion.add(model, {rows.features.view(), rows.labels}, model.options.threads);
    }
    return confusion;
  }

 private:
  std::vector<ParsedBatch> batches_;
  std::size_t bytes_ = 0;
  std::size_t offered_ = 0;
  std::size_t stride_ = 1;
};

/// A single epoch needs no cache if the early epoch holds. If not, the files are read again.
std::optional<Streamed> train_while_parsing(const Files& files, const ReadOptions& reading,
                                            const Recipe& recipe, Observer& observer) {
  EarlyEpoch early_epoch(recipe);
  if (!early_epoch.holds()) return std::nullopt;
  struct GuessFailed {};
  EvenSample sample;
  const auto take = [&](ParsedBatch batch) {
    early_epoch.take(batch);
    if (!early_epoch.holds()) throw GuessFailed{};
    sample.offer(std::move(batch));
  };
  try {
    const Scanner scan(files, reading, take, &observer);
    std::optional<Trainer> trainer = early_epoch.finish(scan);
    if (!trainer) return std::nullopt;
    if (early_epoch.running()) trainer->end_pass(&observer);
    Streamed result{result_of(*trainer, {scan.schema(), scan.classes()}), scan.notes()};
    result.confusion = sample.measure(result.trained.model, scan);
    return result;
  } catch (const GuessFailed&) {
    return std::nullopt;
  }
}

/// Reads the input into a cache, and trains from that.
class CachedRun {
 public:
  CachedRun(const Recipe& recipe, const StreamOptions& stream, Observer& observer)
      : recipe_(recipe),
        options_(recipe.options),
        stream_(stream),
        observer_(observer),
        checkpoint_(stream, recipe) {}

  Streamed run(const Files& files, const ReadOptions& reading) {
    try {
      prepare(read(files, reading));
    } catch (const Interrupted&) {
      checkpoint_.save_unstarted();
      throw;
    }
    checkpoint_.save(*trainer_, position_);
    if (is_auto() && segments_->size() == 1 && !position_.finished) fit_at_once();
    while (!position_.finished) run_epoch();
    checkpoint_.save(*trainer_, position_);

    Trained trained = result_of(*trainer_, contents_);
    Confusion confusion = measure(trained.model);
    return {std::move(trained), contents_.notes, std::move(confusion)};
  }

 private:
  [[nodiscard]] bool is_auto() const { return options_.algorithm == Algorithm::automatic; }

  /// Returns the statistics, if reading has yielded them.
  std::optional<Statistics> read(const Files& files, ReadOptions reading) {
    const bool mixed = options_.order == Order::shuffle;
    // The more places of the input a segment draws on, the fairer a sample it is.
    constexpr std::size_t pieces_per_segment = 256;
    if (mixed) {
      reading.chunk_bytes =
          std::min(reading.chunk_bytes, stream_.segment_bytes / pieces_per_segment);
    }
    EarlyEpoch early_epoch(recipe_);
    EarlyStatistics early_statistics(options_);
    const Spool::Listener listener{
        [&](const ParsedBatch& batch) {
          // A checkpoint's position counts segments, which are not known yet.
          if (!checkpoint_.active()) early_epoch.take(batch);
          early_statistics.take(batch);
        },
        [this](std::span<const std::byte> bytes) { checkpoint_.take_bytes(bytes); },
        [this] { checkpoint_.end_piece(); }};
    auto spool = std::make_unique<Spool>(files, reading, recipe_.from, listener, &observer_);
    contents_ = spool->contents();
    checkpoint_.end_data(*spool->scan());
    if (stream_.before_training) {
      stream_.before_training({.classes = contents_.classes,
                               .features = contents_.notes.features,
                               .schema = contents_.schema});
    }
    std::optional<Statistics> statistics;
    if (spool->scan()) {
      trainer_ = early_epoch.finish(*spool->scan());
      statistics = early_statistics.finish(*spool->scan());
    }
    if (trainer_) {
      close_epoch(early_epoch.running());
    } else {
      trainer_ = checkpoint_.resumed_trainer(options_.threads);
      position_ = checkpoint_.resumed_position();
    }
    segments_.emplace(std::move(spool), stream_.segment_bytes, mixed, options_.threads);
    return statistics;
  }

  void prepare(std::optional<Statistics> statistics) {
    if (!trainer_)
      trainer_ = recipe_.trainer(contents_.notes.features, contents_.classes, contents_.schema);
    // A finished run has had its statistics, and must not count its rows again.
    const bool needed = !position_.finished && trainer_->needs_statistics();
    const bool gathers = needed && !statistics;
    if (gathers) statistics.emplace();
    std::size_t done = 0;
    const auto take = [&](const Examples& rows) {
      if (gathers) statistics->add(rows, options_.threads);
      report("preparing", ++done);
      return true;
    };
    // Only its first rows tell whether `auto` makes more than one epoch.
    if (!position_.finished && !makes_one_epoch(options_) && !is_auto()) {
      segments_->store(take);
    } else if (gathers) {
      segments_->sweep(segments_->all(), take);
    }
    if (needed) trainer_->calibrate(*statistics);
  }

  /// After a single epoch, to measure every row would take as long as the training did. Mixed
  /// segments are fair samples, so one of them does.
  Confusion measure(Model& model) {
    std::vector<std::size_t> order = segments_->all();
    const bool single = makes_one_epoch(options_) || (is_auto() && position_.epoch == 1);
    if (single && options_.order == Order::shuffle) order.resize(1);
    Confusion confusion;
    const bool gathers = lacks_statistics(model);
    Statistics statistics;
    std::size_t done = 0;
    segments_->sweep(order, [&](const Examples& rows) {
      confusion.add(model, rows, options_.threads);
      if (gathers) statistics.add(rows, options_.threads);
      report("measuring", ++done);
      return true;
    });
    if (gathers) record_statistics(model, statistics);
    return confusion;
  }

  /// `auto` makes better use of rows when it knows that they are all there is.
  void fit_at_once() {
    segments_->sweep(segments_->all(), [this](const Examples& rows) {
      if (trainer_->fit(rows, &observer_).stop_reason == StopReason::interrupted)
        throw Interrupted();
      return true;
    });
    position_ = {.epoch = 1, .finished = true};
  }

  void run_epoch() {
    if (position_.epoch > 0 && !segments_->stored()) {
      std::size_t done = 0;
      segments_->store([&](const Examples& /*rows*/) { report("preparing", ++done); });
    }
    std::vector<std::size_t> order = segments_->all();
    // The complement keeps this stream of the seed apart from the trainer's.
    if (options_.order == Order::shuffle)
      Random(options_.seed, ~position_.epoch).shuffle(std::span(order));
    const bool whole =
        segments_->sweep(std::span(order).subspan(position_.segment), [this](const Examples& rows) {
          const bool cancelled = observer_.cancelled();
          if (cancelled || checkpoint_.due()) checkpoint_.save(*trainer_, position_);
          if (cancelled) throw Interrupted();
          if (segments_->size() > 1) {
            observer_.on_progress("epoch " + std::to_string(position_.epoch + 1), position_.segment,
                                  segments_->size());
          }
          ++position_.segment;
          return trainer_->learn(rows);
        });
    close_epoch(whole);
  }

  /// A cap that cuts an epoch short has ended the run already.
  void close_epoch(bool whole) {
    position_ = {position_.epoch + 1, 0, !(whole && trainer_->end_pass(&observer_))};
  }

  void report(std::string_view task, std::size_t done) {
    if (observer_.cancelled()) throw Interrupted();
    observer_.on_progress(task, done, segments_->size());
  }

  const Recipe& recipe_;
  const Options& options_;
  const StreamOptions& stream_;
  Observer& observer_;
  Checkpoint checkpoint_;
  Contents contents_;
  std::optional<Segments> segments_;
  std::optional<Trainer> trainer_;
  StreamPosition position_;
};

}  // namespace

bool can_stream(const Options& options) {
  return is_online(options.algorithm) &&
         (options.order == Order::cyclic || options.order == Order::shuffle) &&
         options.validation == 0;
}

Streamed train_stream(const Files& files, const ReadOptions& reading, const Recipe& recipe,
                      const StreamOptions& stream, Observer* observer) {
  recipe.check();
  if (!can_stream(recipe.options)) {
    throw OptionError(
        "streaming takes auto, or the plain or averaged perceptron in cyclic or shuffle order with "
        "no validation rows; the rest needs all rows in memory");
  }
  constexpr std::size_t least_segment = 4096;
  if (stream.segment_bytes < least_segment)
    throw OptionError("segment_bytes must be at least 4096");
  Observer silent;
  Observer& watcher = observer != nullptr ? *observer : silent;
  if (makes_one_epoch(recipe.options) && stream.checkpoint.empty() && !stream.resume &&
      can_reread(files)) {
    if (auto result = train_while_parsing(files, reading, recipe, watcher))
      return std::move(*result);
  }
  return CachedRun(recipe, stream, watcher).run(files, reading);
}

}  // namespace rosenblatt
