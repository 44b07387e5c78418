// The limits of control groups, from folders that stand in for /proc and /sys.
#include "runtime/src/backends/cpu/container.hpp"

#include "tests/support/workspace.hpp"

using namespace dpcxx::runtime::cpu;
using dpcxx::test::Workspace;

TEST_CASE("The strictest of a group and those above it counts") {
  const Workspace root;
  const Container container(root.path());
  CHECK(container.processors() == Unlimited);
  CHECK(container.freeMemory() == Unlimited);

  root.write("proc/self/cgroup", "0::/pod/job\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/pod/memory.max", "max\n");
  root.write("sys/fs/cgroup/pod/job/memory.max", "1000\n");
  root.write("sys/fs/cgroup/pod/job/memory.current", "700\n");
  root.write("sys/fs/cgroup/pod/job/memory.stat", "anon 500\ninactive_file 150\n");
  CHECK(container.processors() == 3);
  CHECK(container.memory() == 1000);
  CHECK(container.freeMemory() == 450);
}

TEST_CASE("Version 1 is read where a container sees its own group as the root") {
  const Workspace root;
  const Container container(root.path());
  root.write("proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  CHECK(container.processors() == Unlimited);
  CHECK(container.memory() == 4096);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  CHECK(container.processors() == 1);
}

TEST_CASE("Version 1 counts the cache of the groups below, and no group has less than nothing") {
  const Workspace root;
  const Container container(root.path());
  root.write("proc/self/cgroup", "3:memory:/job\n0::/\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4096\n");
  CHECK(container.freeMemory() == 4096);
  root.write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "5000\n");
  CHECK(container.freeMemory() == 0);
  root.write("sys/fs/cgroup/memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 1000\n");
  CHECK(container.freeMemory() == 96);
}

TEST_CASE("A file that makes no sense sets no limit") {
  const Workspace root;
  const Container container(root.path());
  root.write("proc/self/cgroup", "0::/\nnonsense\n");
  for (const char *text : {"", "many\n", "-5 100000\n", "99999999999999999999999 1\n"}) {
    root.write("sys/fs/cgroup/cpu.max", text);
    root.write("sys/fs/cgroup/memory.max", text);
    CHECK(container.processors() == Unlimited);
    CHECK(container.memory() == Unlimited);
  }
  root.write("sys/fs/cgroup/cpu.max", "50000 0\n");
  CHECK(container.processors() == Unlimited);
}
