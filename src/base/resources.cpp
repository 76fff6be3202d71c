// Reads limits from /proc and from control groups of version 1 and 2. A group is bound by each of
// its ancestors too, so the least over all of them counts:
//   memory = min(memory.max, memory.high) - (memory.current - file cache)
//   cores  = quota / period
#include "base/resources.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <set>
#include <sstream>
#include <string_view>
#include <vector>

namespace rosenblatt {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The number after the word `key` in one of the kernel's files, or its first word as a number.
/// `otherwise` stands for a missing file and for `max`.
double read_number(const std::string& path, std::string_view key = {},
                   double otherwise = unlimited) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  double number = 0;
  return file >> number ? number : otherwise;
}

bool lists(const std::string& commas, const std::string& item) {
  return (',' + commas + ',').find(',' + item + ',') != std::string::npos;
}

/// mountinfo writes a space as `\040`.
std::string unescaped(std::string path) {
  for (std::size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at) {
    path.replace(at, 4, 1,
                 static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
  }
  return path;
}

/// A hierarchy of groups, from `group` down, appears at `folder`.
struct Mount {
  std::string group;
  std::string folder;
};

/// Those of the version 1 `controller`, or of version 2 if that is empty.
std::vector<Mount> mounts_of(const std::string& controller, const std::string& root) {
  std::vector<Mount> mounts{{"", "/sys/fs/cgroup/" + controller}};
  std::ifstream file(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string word;
    std::string type;
    Mount mount;
    fields >> word >> word >> word >> mount.group >> mount.folder;
    while (fields >> word && word != "-") {
    }
    fields >> type >> word >> word;
    if (controller.empty() ? type == "cgroup2" : type == "cgroup" && lists(word, controller)) {
      mounts.push_back({mount.group == "/" ? "" : unescaped(mount.group), unescaped(mount.folder)});
    }
  }
  return mounts;
}

/// The folders, each ending in a slash, of the process's groups and their ancestors.
std::set<std::string> group_folders(const std::string& controller, const std::string& root) {
  std::set<std::string> folders;
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(file, id, ':') &&
                                           std::getline(file, controllers, ':') &&
                                           std::getline(file, group);) {
    // `/..` leads out of the process's namespace, to groups that it cannot see.
    if ((id != "0" && !lists(controllers, controller)) || group.starts_with("/..")) continue;
    if (!group.ends_with('/')) group += '/';
    for (const Mount& mount : mounts_of(id == "0" ? "" : controller, root)) {
      if (!group.starts_with(mount.group + '/')) continue;
      for (std::size_t slash = mount.group.size(); slash != std::string::npos;
           slash = group.find('/', slash + 1)) {
        folders.insert(root + mount.folder +
                       group.substr(mount.group.size(), slash + 1 - mount.group.size()));
      }
    }
  }
  return folders;
}

/// The kernel drops cached files before it refuses memory, so they count as free.
double memory_left(const std::string& folder) {
  const auto stat = [&](std::string_view key, double otherwise = 0) {
    return read_number(folder + "memory.stat", key, otherwise);
  };
  const auto left = [&](double limit, const char* usage, double cache) {
    return limit - std::max(read_number(folder + usage, {}, 0) - cache, 0.0);
  };
  const double limit =
      std::min(read_number(folder + "memory.max"), read_number(folder + "memory.high"));
  if (limit != unlimited) {
    return left(limit, "memory.current", stat("inactive_file") + stat("active_file"));
  }
  // Version 1 also tells the limit of ancestors that are out of sight.
  return left(std::min(read_number(folder + "memory.limit_in_bytes"),
                       stat("hierarchical_memory_limit", unlimited)),
              "memory.usage_in_bytes", stat("total_inactive_file") + stat("total_active_file"));
}

double cores_allowed(const std::string& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder + "cpu.max") >> quota >> period)) {
    quota = read_number(folder + "cpu.cfs_quota_us", {}, -1);
    period = read_number(folder + "cpu.cfs_period_us", {}, 0);
  }
  return quota > 0 && period > 0 ? quota / period : unlimited;
}

}  // namespace

double available_memory(const std::string& root) {
  double bytes = 1024 * read_number(root + "/proc/meminfo", "MemAvailable:");
  for (const std::string& folder : group_folders("memory", root)) {
    bytes = std::min(bytes, memory_left(folder));
  }
  // As `ulimit -v` sets it.
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double mapped = 1024 * read_number(root + "/proc/self/status", "VmSize:", 0);
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - mapped);
  }
  return std::max(bytes, 0.0);
}

double cpu_quota(const std::string& root) {
  double cores = unlimited;
  for (const std::string& folder : group_folders("cpu", root)) {
    cores = std::min(cores, cores_allowed(folder));
  }
  return cores;
}

double resident_memory() { return 1024 * read_number("/proc/self/status", "VmRSS:"); }

}  // namespace rosenblatt
