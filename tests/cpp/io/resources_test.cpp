// Memory limits and CPU quotas, read from mock trees of /proc and /sys.
#include "base/resources.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace rosenblatt {
namespace {

class Resources : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root.data()), nullptr);
    put("/proc/meminfo", "MemTotal: 9000 kB\nMemFree: 1 kB\nMemAvailable: 8000 kB");
  }
  void TearDown() override { std::filesystem::remove_all(root); }

  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << '\n';
  }

  std::string root = testing::TempDir() + "resources-XXXXXX";
};

TEST_F(Resources, WithoutLimitsTheMachineCounts) {
  put("/proc/self/cgroup", "0::/job");
  put("/sys/fs/cgroup/job/memory.max", "max");
  put("/sys/fs/cgroup/job/memory.current", "5000");
  put("/sys/fs/cgroup/job/cpu.max", "max 100000");
  EXPECT_EQ(available_memory(root), 8000 * 1024);
  EXPECT_TRUE(std::isinf(cpu_quota(root)));
  EXPECT_TRUE(std::isinf(available_memory(root + "/absent")));
}

TEST_F(Resources, Version2SubtractsUsageInTheGroupAndItsAncestors) {
  put("/proc/self/cgroup", "0::/pod/job");
  put("/sys/fs/cgroup/pod/job/memory.max", "1000");
  put("/sys/fs/cgroup/pod/job/memory.current", "400");
  EXPECT_EQ(available_memory(root), 600);
  put("/sys/fs/cgroup/pod/job/memory.stat",
      "file 350\nshmem 50\ninactive_file 200\nactive_file 100");
  EXPECT_EQ(available_memory(root), 900);
  put("/sys/fs/cgroup/pod/job/memory.high", "800");
  EXPECT_EQ(available_memory(root), 700);
  put("/sys/fs/cgroup/other/memory.max", "1");
  put("/sys/fs/cgroup/pod/memory.max", "5000");
  put("/sys/fs/cgroup/pod/memory.current", "4750");
  EXPECT_EQ(available_memory(root), 250);
  put("/sys/fs/cgroup/pod/memory.high", "4000");
  EXPECT_EQ(available_memory(root), 0);
}

TEST_F(Resources, Version1ReadsTheOwnGroupOfEachController) {
  put("/proc/self/cgroup", "4:memory:/slurm/job\n3:cpuset:/\n2:cpu,cpuacct:/batch\n0::/");
  put("/proc/self/mountinfo",
      "40 36 0:36 / /sys/fs/cgroup/memory rw shared:1 - cgroup cgroup rw,memory\n"
      "41 36 0:37 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct");
  put("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  put("/sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "3000");
  put("/sys/fs/cgroup/memory/slurm/job/memory.usage_in_bytes", "1500");
  put("/sys/fs/cgroup/memory/slurm/job/memory.stat", "inactive_file 1\ntotal_inactive_file 500");
  put("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  put("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
  put("/sys/fs/cgroup/cpu,cpuacct/batch/cpu.cfs_quota_us", "100000");
  put("/sys/fs/cgroup/cpu,cpuacct/batch/cpu.cfs_period_us", "50000");
  EXPECT_EQ(available_memory(root), 2000);
  EXPECT_EQ(cpu_quota(root), 2);
}

TEST_F(Resources, AContainerSeesItsGroupAtTheMountPoint) {
  put("/proc/self/cgroup", "4:memory:/docker/abc/inner");
  put("/proc/self/mountinfo", "40 36 0:36 /docker/abc /my\\040groups ro - cgroup cgroup rw,memory");
  put("/my groups/memory.limit_in_bytes", "900");
  EXPECT_EQ(available_memory(root), 900);
  put("/my groups/inner/memory.stat", "hierarchical_memory_limit 700");
  EXPECT_EQ(available_memory(root), 700);
}

TEST_F(Resources, TheTightestQuotaCounts) {
  put("/proc/self/cgroup", "0::/pod/job");
  put("/sys/fs/cgroup/pod/job/cpu.max", "400000 100000");
  EXPECT_EQ(cpu_quota(root), 4);
  put("/sys/fs/cgroup/cpu.max", "150000 100000");
  EXPECT_EQ(cpu_quota(root), 1.5);
}

}  // namespace
}  // namespace rosenblatt
