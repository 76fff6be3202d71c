// Times `train` and `predict` on raw float64 rows and int32 labels, as a C++ program calls them.
// Prints the seconds of each, then the weights and the biases.
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>

#include "core/buffer.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/train.hpp"

namespace {

template <class T>
rosenblatt::Buffer<T> read_values(std::ifstream& file, std::size_t count) {
  rosenblatt::Buffer<T> values(count);
  file.read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(count * sizeof(T)));
  return values;
}

template <class Work>
auto timed(Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  std::printf("%.9f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return result;
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace rosenblatt;
  if (argc != 6) throw OptionError("usage: train_rows FILE ROWS COLUMNS ORDER PASSES");
  const std::size_t rows = std::stoull(argv[2]);
  const std::size_t columns = std::stoull(argv[3]);
  std::ifstream file(argv[1], std::ios::binary);
  file.exceptions(std::ios::failbit);
  const auto values = read_values<double>(file, rows * columns);
  const auto labels = read_values<int>(file, rows);
  const DenseView<double> data{values.data(), rows, columns};

  Options options = Options::defaults(Algorithm::plain);
  options.order = from_name<Order>("order", argv[4]);
  options.epochs = std::stoull(argv[5]);
  const Trained trained = timed([&] { return train(data, Labels::from(labels), options); });
  timed([&] { return predict(trained.model, data); });
  const auto& rule = std::get<LinearRule>(trained.model.rule);
  for (const auto* numbers : {&rule.weights, &rule.bias}) {
    for (const double number : *numbers) std::printf("%.17g\n", number);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
