// Fuzzes the reader of model files.

#include "rosenblatt/model_file.hpp"

#include <cstdint>

#include "harness.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/predict.hpp"

using namespace rosenblatt;

/// A model that loads must save to text that loads the same, and must be safe to apply.
const rosenblatt::fuzz::MemoryFile file;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  constexpr std::size_t most_weights = 10'000;
  Model model;
  try {
    model = model_from_text({reinterpret_cast<const char*>(bytes), size}, "model", most_weights);
  } catch (const DataError&) {
    return 0;
  }
  const std::string text = model_to_text(model);
  fuzz::require(model_to_text(model_from_text(text)) == text, "the model does not reload the same");
  if (model.features > most_weights) return 0;

  for (const char* rows : {"1 1:0.5 2:-3\n0 2:1\n", "x,colour\n1.5,red\n,blue\n", "1,2\n3,4\n"}) {
    try {
      const Dataset data =
          read_dataset_for_model(model, {file.with(rows)}, {}, LabelUse::if_present);
      (void)predict(model, data.features.view(), 1);
    } catch (const Error&) {
      continue;  // These rows need not suit the model.
    }
  }
  return 0;
}
