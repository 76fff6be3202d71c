// The model is the same on any number of threads.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <vector>

#include "base/parallel.hpp"

namespace rosenblatt::test {
namespace {

TEST(Threads, OfAPoolDoEachTaskOnceThroughManyJobs) {
  const ThreadPool pool;
  std::vector<int> done(40);
  for (unsigned job = 0; job < 2000; ++job) {
    const unsigned threads = 2 + (job % 3);
    parallel_for(done.size(), threads, [&](std::size_t task, unsigned worker) {
      done[task] += worker < threads ? 1 : 0;
    });
  }
  EXPECT_THAT(done, testing::Each(2000));
}

TEST(Threads, OfAPoolMayStartJobsOfTheirOwn) {
  const ThreadPool pool;
  std::atomic<int> done{0};
  parallel_for(6, 3, [&](std::size_t /*task*/, unsigned /*worker*/) {
    parallel_for(7, 2, [&](std::size_t /*task*/, unsigned /*worker*/) { ++done; });
  });
  EXPECT_EQ(done, 42);
}

TEST(Threads, OfAPoolOutliveAJobThatThrows) {
  const ThreadPool pool;
  const auto fail = [](std::size_t /*task*/, unsigned /*worker*/) { throw std::range_error("x"); };
  EXPECT_THROW(parallel_for(9, 3, fail), std::range_error);
  std::atomic<int> done{0};
  parallel_for(9, 3, [&](std::size_t /*task*/, unsigned /*worker*/) { ++done; });
  EXPECT_EQ(done, 9);
}

}  // namespace
}  // namespace rosenblatt::test
