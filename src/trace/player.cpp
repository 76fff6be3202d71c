// Writes the HTML page that plays a trace.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "plot/style.hpp"
#include "plot/svg.hpp"
#include "rosenblatt/json_writer.hpp"
#include "rosenblatt/text.hpp"
#include "text/markup.hpp"
#include "trace/trace_words.hpp"
#include "trace/update_figures.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view player_html =
#include "player.html.inc"
    ;
constexpr std::string_view player_css =
#include "player.css.inc"
    ;
constexpr std::string_view player_js =
#include "player.js.inc"
    ;

// A browser stays quick within these.
constexpr std::size_t most_rows = 500;
constexpr std::uint64_t most_frames = 2000;
constexpr std::size_t most_frame_bytes = std::size_t{6} << 20U;

bool is_still(const Layer& layer) { return layer.role == "points" || layer.role == "row-numbers"; }

/// Curves over the updates.
Figure chart(const Axis& updates, std::string label, double height, std::vector<Layer> curves) {
  plot::Range range{0, 0};
  for (const Layer& curve : curves) range.include(plot::box_around(curve.paths.front()).y.high);
  const double top = range.high > 0 ? range.high : 1;
  return {.x = updates,
          .y = plot::make_axis(std::move(label), {-0.06 * top, 1.08 * top}, 3),
          .layers = std::move(curves),
          .width = 520,
          .height = height};
}

/// The curves beside the picture.
struct Charts {
  Path loss;
  Path least_alignment;
  Path alignment;
  Path norm;
  Path most_norm;

  void add(const TraceStep& step) {
    const auto k = static_cast<double>(step.update);
    loss.push_back({k, step.loss});
    if (!step.proof) return;
    least_alignment.push_back({k, step.proof->least_alignment});
    alignment.push_back({k, step.proof->alignment});
    norm.push_back({k, std::sqrt(step.proof->square_norm)});
    most_norm.push_back({k, std::sqrt(step.proof->most_square_norm)});
  }

  [[nodiscard]] std::string svg(const Axis& updates) const {
    // The legends are of one length, so that the two charts are of one scale.
    const double height = alignment.empty() ? 290 : 110;
    std::string text =
        to_svg(chart(updates, "loss", height, {plot::curve(0, "loss", "L(w,b)", loss)}));
    if (alignment.empty()) return text;
    std::vector proof{plot::curve(1, "most-norm", "√k·η·R", most_norm),
                      plot::curve(1, "norm", "‖ŵ‖", norm),
                      plot::curve(0, "alignment", "ŵ·ŵopt", alignment),
                      plot::curve(0, "least-alignment", "k·η·γ", least_alignment)};
    proof.front().paint.dashed = proof.back().paint.dashed = true;
    return text + to_svg(chart(updates, "the proof", height, std::move(proof)));
  }
};

/// Draws a frame for each update, and at the end puts them in a page.
class Player final : public TraceSink {
 public:
  explicit Player(TraceOutput output) : output_(std::move(output)) {}

  void begin(const TraceSetup& setup, const TraceStep& start) override {
    columns_.emplace(setup);
    stage_.emplace(setup.rows, most_rows);
    backdrop_ = stage_->figure(start, start);
    if (stage_->rows_move()) backdrop_.x.ticks = backdrop_.y.ticks = {};
    after_ = start;
    step(start);
  }

  void step(const TraceStep& step) override {
    std::swap(before_, after_);
    after_ = step;
    if (frames_.size() > most_frames || frame_bytes_ > most_frame_bytes) return;
    charts_.add(step);
    add_frame();
  }

  void end(const TraceResult& result) override {
    const TraceSetup& setup = columns_->setup;
    std::string outcome =
        xml_text(outcome_text(setup.rows, setup.options, result, output_.separability_call));
    if (setup.separability) outcome.append("\n").append(xml_text(bound_text(*setup.separability)));
    const std::size_t charted = frames_.size() - 1;
    if (charted < result.last.update) {
      add_frame();
      outcome += fmt::format("\nThis page holds the first {} of the {} updates, and the last.",
                             grouped(charted), grouped(result.last.update));
    }

    const double span = std::max(1.0, static_cast<double>(charted));
    const Axis updates = plot::make_axis("update", {-0.02 * span, 1.02 * span}, 7, 1);
    output_.write(fmt::format(
        fmt::runtime(player_html), fmt::arg("css", player_css), fmt::arg("js", player_js),
        fmt::arg("settings", xml_text(settings_text(setup.rows, setup.options))),
        fmt::arg("scene", to_svg(backdrop_)), fmt::arg("charts", charts_.svg(updates)),
        fmt::arg("outcome", outcome), fmt::arg("run", run_json(updates))));
  }

 private:
  [[nodiscard]] std::string story() const {
    const NamedRows& rows = columns_->setup.rows;
    if (after_.update == 0) return standing_text(after_);

    std::vector<double> x(after_.weights.size());
    copy_row(rows.data, after_.row, x);
    const char sign = rows.labels[after_.row] == 1 ? '+' : '-';
    const std::uint64_t number = rows.row_number(after_.row);
    const std::string rule = after_.alpha.empty() ? fmt::format("w ← w {} ηx", sign)
                                                  : fmt::format("α{0} ← α{0} + η", number);
    return fmt::format("Row {}, x = {}, had y(w·x + b) = {} ≤ 0.\nSo {} and b ← b {} η.\nNow {}",
                       number, vector_text(x), short_number(after_.margin_before), rule, sign,
                       standing_text(after_));
  }

  void add_frame() {
    Figure figure = stage_->figure(before_, after_);
    std::vector<Layer>& layers = figure.layers;
    const auto beneath = std::ranges::find_if(layers, is_still) - layers.begin();
    if (!stage_->rows_move()) std::erase_if(layers, is_still);
    const std::span<const Layer> all = layers;

    JsonWriter json(nullptr, 0);
    json.begin_object()
        .member("update", after_.update)
        .member("position", after_.update == 0 ? "The start" : "Update " + grouped(after_.update))
        .member("story", story())
        .member("cells", columns_->cells(after_))
        .member("under", svg_layers(figure, {all.begin(), all.begin() + beneath}))
        .member("over", svg_layers(figure, {all.begin() + beneath, all.end()}));
    frame_bytes_ += frames_.emplace_back(json.end_object().take_text()).size();
  }

  [[nodiscard]] std::string run_json(const Axis& updates) const {
    JsonWriter json(nullptr, 2);
    json.begin_object()
        .member("header", columns_->header)
        .member("alignment", columns_->alignment)
        .member("still", stage_->rows_move() ? ":not(*)" : ".points, .row-numbers")
        .member("low", updates.low)
        .member("high", updates.high);
    json.key("frames").begin_array();
    for (const std::string& frame : frames_) json.raw(frame);
    return json.end_array().end_object().finish();
  }

  TraceOutput output_;
  std::optional<TraceColumns> columns_;
  std::optional<plot::UpdateFigures> stage_;
  Figure backdrop_;
  TraceStep before_;
  TraceStep after_;
  Charts charts_;
  std::vector<std::string> frames_;
  std::size_t frame_bytes_ = 0;
};

}  // namespace

std::unique_ptr<TraceSink> trace_player(TraceOutput output) {
  return std::make_unique<Player>(std::move(output));
}

}  // namespace rosenblatt
