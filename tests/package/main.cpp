// A program that knows Rosenblatt only as an installed package.
#include <rosenblatt/model_file.hpp>
#include <rosenblatt/predict.hpp>
#include <rosenblatt/train.hpp>

#include <iostream>

int main() try {
  using namespace rosenblatt;
  const std::vector<double> values{3, 3, 4, 3, 1, 1};
  const DenseView<double> rows{values.data(), 3, 2};
  const Labels labels = Labels::from({+1, +1, -1});

  Options options = Options::defaults(Algorithm::plain);
  options.order = Order::cyclic;
  const auto [model, report] = train(rows, labels, options);
  save_model(model, "book.json");

  std::cout << name_of(report.stop_reason) << " after " << report.updates << " updates:";
  for (const ClassId id : predict(load_model("book.json"), rows)) {
    std::cout << ' ' << model.classes[id];
  }
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
