// Runs: when they stop, how they resume and mix, and what they refuse.
#include <limits>

#include "train/reference.hpp"

namespace rosenblatt::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Recorder : Observer {
  [[nodiscard]] bool wants_updates() const override { return true; }
  void on_update(const Update& update) override { rows.push_back(update.row); }
  std::vector<std::size_t> rows;
};

TEST(Book, Example21InBothOrders) {
  for (const Order order : {Order::restart, Order::cyclic}) {
    Recorder recorder;
    const Trained trained = book().train(plain(order), &recorder);
    EXPECT_THAT(recorder.rows, ElementsAre(0, 2, 2, 2, 0, 2, 2));
    EXPECT_EQ(linear(trained), (LinearRule{{1, 1}, {-3}}));
    EXPECT_TRUE(trained.report.converged());
  }
}

TEST(Book, TheOtherSequenceEndsElsewhere) {
  const Problem problem = book();
  Trainer trainer(2, 2, plain());
  const std::vector<RowIndex> sequence{0, 2, 2, 2, 1, 2, 2, 2, 0, 2, 2};
  EXPECT_TRUE(trainer.follow(problem.examples(), sequence).converged());
  EXPECT_EQ(std::get<LinearRule>(trainer.rule()), (LinearRule{{2, 1}, {-5}}));
  const std::vector<RowIndex> wrong{0, 1};
  EXPECT_THROW(Trainer(2, 2, plain()).follow(problem.examples(), wrong), RowNotMisclassified);
}

TEST(Book, LossDistancesAndTheSignOfZero) {
  const Problem problem = book();
  Model model = problem.train(plain()).model;
  model.rule = LinearRule{{3, 4}, {-21}};
  EXPECT_THAT(predict(model, problem.dense()), ElementsAre(1, 1, 0));
  EXPECT_THAT(distances(model, problem.dense()), ElementsAre(0, 3.0 / 5, -14.0 / 5));
  model.rule = LinearRule{{3, 3}, {1}};
  EXPECT_EQ(perceptron_loss(scores(model, problem.dense()), problem.labels), 7);
}

TEST(Stopping, IsPatientWithSmallData) {
  const Trained trained = Problem({10, 11}, {0, 1}).train(plain());
  EXPECT_EQ(linear(trained), (LinearRule{{2}, {-21}}));
  EXPECT_EQ(trained.report.updates, 445);
  EXPECT_EQ(trained.report.epochs, 234);
  EXPECT_TRUE(trained.report.converged());
}

TEST(Stopping, IsQuickWithLargeNoisyData) {
  const Report report =
      Problem(40'000, 10, 2, Values::continuous, 1).train(plain(Order::shuffle)).report;
  EXPECT_EQ(report.stop_reason, StopReason::plateau);
  EXPECT_LE(report.epochs, 12);
}

TEST(Stopping, WaitsOnlyForSmallDataThatCanConverge) {
  // A gap this far from the origin takes hundreds of epochs.
  std::vector<double> values;
  std::vector<ClassId> labels;
  for (int i = 0; i < 20; ++i) {
    values.push_back(i + 15);
    labels.push_back(i < 10 ? 0 : 1);
  }
  Problem problem(values, labels);
  const Report separable = problem.train(plain()).report;
  EXPECT_TRUE(separable.converged());
  EXPECT_GT(separable.steps, 3000);

  problem.labels[5] = 1;
  const Report noisy = problem.train(plain(Order::shuffle)).report;
  EXPECT_EQ(noisy.stop_reason, StopReason::plateau);
  EXPECT_LT(noisy.steps, 3000);
  EXPECT_EQ(problem.train(problem.sparse().view(), plain(Order::shuffle)).report.steps,
            noisy.steps);

  problem.sample_weights.assign(20, 1);
  problem.sample_weights[5] = 0;
  EXPECT_TRUE(problem.train(plain()).report.converged());
}

TEST(Stopping, FindsTheCycleOfXor) {
  const Report report = exclusive_or().train(plain()).report;
  EXPECT_EQ(report.stop_reason, StopReason::cycle);
  EXPECT_EQ(report.updates, 4);
  EXPECT_EQ(report.cycle_updates, 4);
  EXPECT_EQ(exclusive_or().train(plain(Order::restart)).report.stop_reason, StopReason::cycle);
  EXPECT_EQ(exclusive_or().train(plain(Order::cyclic, 9)).report.epochs, 9);
}

TEST(Stopping, CapsAreExactInEveryOrderAndForm) {
  const Problem problem(50, 20, 4, Values::continuous, 2, 0.9);
  for (const Algorithm algorithm : {Algorithm::plain, Algorithm::averaged, Algorithm::pocket,
                                    Algorithm::voted, Algorithm::kernel}) {
    for (const Order order : {Order::shuffle, Order::cyclic, Order::restart, Order::random}) {
      Options options = Options::defaults(algorithm);
      options.order = order;
      options.max_updates = 37;
      Report report = problem.train(options).report;
      EXPECT_EQ(report.stop_reason, StopReason::max_updates);
      EXPECT_EQ(report.updates, 37);
      options.max_updates.reset();
      options.max_steps = 77;
      report = problem.train(options).report;
      EXPECT_EQ(report.stop_reason, StopReason::max_steps);
      EXPECT_EQ(report.steps, 77);
    }
  }
}

TEST(Stopping, ConvergedMeansNoMistakeIsLeft) {
  const Problem problem(40, 9, 2, Values::continuous, 3, 0);
  for (const Order order : {Order::shuffle, Order::cyclic, Order::restart, Order::random}) {
    const Trained trained = problem.train(plain(order));
    EXPECT_TRUE(trained.report.converged());
    EXPECT_EQ(predict(trained.model, problem.dense()), problem.labels);
  }
}

TEST(Stopping, ValidationEndsARun) {
  Options options = plain(Order::shuffle);
  options.validation = 0.2;
  const Report report = Problem(500, 5, 2, Values::continuous, 4).train(options).report;
  EXPECT_EQ(report.stop_reason, StopReason::validation);
  EXPECT_EQ(report.history.back().steps, 400);
}

TEST(Threads, StopWhenTheObserverCancels) {
  struct Impatient : Observer {
    bool cancelled() override { return true; }
  } impatient;
  Options options = plain(Order::shuffle, 1'000'000);
  options.threads = 2;
  const Report report =
      Problem(30'000, 40, 2, Values::integers, 5).train(options, &impatient).report;
  EXPECT_EQ(report.stop_reason, StopReason::interrupted);
  const Options restarting = plain(Order::restart, 1'000'000'000);
  EXPECT_EQ(exclusive_or().train(restarting, &impatient).report.stop_reason,
            StopReason::interrupted);
}

TEST(Resuming, TenRunsOfOnePassEqualOneOfTen) {
  const Problem problem(90, 20, 3, Values::continuous, 6, 0.5);
  Options options;
  options.epochs = 10;
  const Trained whole = problem.train(options);
  options.epochs = 1;
  Trainer trainer(20, 3, options);
  for (int run = 0; run < 10; ++run) {
    trainer.fit(problem.examples());
    trainer = Trainer::load(trainer.save());
  }
  EXPECT_EQ(std::get<LinearRule>(trainer.rule()), linear(whole));
}

TEST(Resuming, BatchesAndCheckpointsLeaveTheBitsAlone) {
  const Problem problem(100, 19, 3, Values::continuous, 7, 0.5);
  const Matrix sparse = problem.sparse();
  for (const Penalty penalty : {Penalty::none, Penalty::elasticnet}) {
    Options options;
    options.order = Order::cyclic;
    options.penalty = penalty;
    options.alpha = 0.02;
    const auto in_batches = [&](auto take) {
      for (std::size_t first = 0; first < 100; first += 25) {
        take(Examples{slice_rows(sparse.view(), first, 25),
                      std::span(problem.labels).subspan(first, 25)});
      }
    };
    Statistics statistics;
    in_batches([&](const Examples& batch) { statistics.add(batch); });
    Trainer trainer(19, 3, options);
    trainer.calibrate(statistics);
    do {
      in_batches([&](const Examples& batch) {
        trainer.learn(batch);
        trainer = Trainer::load(trainer.save());
      });
    } while (trainer.end_pass());
    EXPECT_EQ(std::get<LinearRule>(trainer.rule()), linear(problem.train(sparse.view(), options)));
  }
}

TEST(Resuming, ADamagedStateIsRefused) {
  std::string bytes = Trainer(3, 2, {}).save();
  EXPECT_THROW(std::ignore = Trainer::load(bytes.substr(0, 90)), DataError);
  bytes[60] ^= 1;
  EXPECT_THROW(std::ignore = Trainer::load(bytes), DataError);
}

TEST(Resuming, AStartIsInTheInputsUnits) {
  const Problem problem = book();
  Options options;
  options.margin = 0;
  Trainer trainer(2, 2, options);
  trainer.start_from({{1, 1}, {-3}});
  EXPECT_EQ(trainer.fit(problem.examples()).updates, 0);
  expect_close(std::get<LinearRule>(trainer.rule()), {{1, 1}, {-3}}, 1e-12);
}

TEST(Mixing, OnePartitionIsSerialTraining) {
  const Problem problem(120, 7, 3, Values::continuous, 8, 0.5);
  Options options;
  options.epochs = 6;
  Statistics statistics;
  Statistics second_half;
  statistics.add({slice_rows(problem.dense(), 0, 50), std::span(problem.labels).first(50)});
  second_half.add({slice_rows(problem.dense(), 50, 70), std::span(problem.labels).last(70)});
  statistics.merge(second_half);
  Trainer trainer(7, 3, options);
  trainer.calibrate(statistics);
  while (trainer.mix(trainer.share(problem.examples(), 0))) {
  }
  expect_close(std::get<LinearRule>(trainer.rule()), linear(problem.train(options)), 1e-9);
}

TEST(BadInput, IsNamedWhereverItHides) {
  for (const std::size_t columns : {3, 40}) {
    for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
      Problem problem(60, columns, 3, Values::integers, 9);
      const Model model = problem.train(plain()).model;
      problem.values[(59 * columns) + 2] = bad;
      const Matrix sparse = problem.sparse();
      const auto named = ThrowsMessage<DataError>(HasSubstr("row 59, column 2"));
      for (const DataView& data : {problem.dense(), sparse.view()}) {
        for (const Algorithm algorithm : {Algorithm::plain, Algorithm::averaged, Algorithm::pocket,
                                          Algorithm::voted, Algorithm::kernel}) {
          EXPECT_THAT([&] { return problem.train(data, Options::defaults(algorithm)); }, named);
        }
        EXPECT_THAT([&] { return predict(model, data); }, named);
      }
    }
  }
}

TEST(BadInput, OverflowIsAnErrorButScalingAvoidsIt) {
  for (const std::size_t columns : {2, 40}) {
    Problem problem(30, columns, 2, Values::integers, 10, 0);
    for (double& value : problem.values) value *= 1e200;
    EXPECT_THAT([&] { return problem.train(plain()); },
                ThrowsMessage<DataError>(HasSubstr("overflow")));
    EXPECT_GT(problem.train(Options{}).report.updates, 0);
  }
}

TEST(BadInput, MalformedSparseRowsAreRefused) {
  const auto refusal = [](const std::vector<std::int32_t>& indices,
                          const std::vector<std::int32_t>& starts) {
    return [=] {
      return train(Matrix::csr({1, 1, 1}, indices, starts, 3).view(), Labels::from({0, 1}));
    };
  };
  EXPECT_THAT(refusal({0, 3, 1}, {0, 2, 3}), ThrowsMessage<DataError>(HasSubstr("out of range")));
  EXPECT_THAT(refusal({-1, 2, 1}, {0, 2, 3}), ThrowsMessage<DataError>(HasSubstr("out of range")));
  EXPECT_THAT(refusal({0, 1, 2}, {0, 9, 3}), ThrowsMessage<DataError>(HasSubstr("fall")));
}

TEST(Labels, SortByValueOnlyIfAllAreNumbers) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(Labels::from(Names{"10", "+9", "-1"}).classes, (Names{"-1", "+9", "10"}));
  const Labels mixed = Labels::from(Names{"9", "a", "10", "9"});
  EXPECT_EQ(mixed.classes, (Names{"10", "9", "a"}));
  EXPECT_THAT(mixed.ids, ElementsAre(1, 2, 0, 1));
  EXPECT_THAT(Labels::from({256, 0, -256, 0}).ids, ElementsAre(2, 1, 0, 1));
}

}  // namespace
}  // namespace rosenblatt::test
