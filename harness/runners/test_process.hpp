#pragma once

// A team's own test command, driven test by test. Each runner has a class that translates, and decides
// nothing.

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "model/suite.hpp"
#include "model/tests/tests.hpp"
#include "process/child.hpp"

namespace gauntlet::runners {

// It can take a batch. This comes once, and numbers refer to this list.
struct Listed {
  std::vector<ListedTest> tests{};
  // A plugin adds up what all processes did, so they must be on one node, and one must end after the others.
  bool merges_at_exit = false;
  std::map<std::string, std::string> skipped_files{};  // with the reasons; their tests are not in the list
};

// What these tests share is being set up. A crash or a hang before the next TestStarted is theirs.
struct SetUpStarted {
  std::vector<TestNumber> tests{};
};

struct TestStarted {
  TestNumber test = 0;
};

struct TestEnded {
  TestNumber test = 0;
  TestCase result{};  // its class and name are taken from the list
  int context = no_context;
};

// The batch is over. Tests of it that have not started are given back.
struct BatchEnded {};

// An option such as `pytest -x` says that no more tests are to run.
struct StopAsked {};

// A failure outside any test, as in collecting tests, or in a fixture that several share.
struct RunnerFailed {
  TestCase error{};
};

// The last event. A test that has started and not ended is what the process died of, and this may also come
// instead of BatchEnded.
struct Exited {
  process::Exit exit{};
  bool is_expected = false;  // it ended as the runner does after the results that it has reported
};

using TestEvent =
    std::variant<Listed, SetUpStarted, TestStarted, TestEnded, BatchEnded, StopAsked, RunnerFailed, Exited>;
using TestEvents = std::vector<TestEvent>;

struct ProcessSetup {
  Command command{};  // with its placeholders filled
  process::Environment environment{};
  std::vector<int> cpus{};
  std::filesystem::path scratch{};  // the same for a task's processes; it goes away with the task
  int number = 0;                   // from 0, and new for each of a task's processes
  std::filesystem::path witness{};  // the library that checks contexts; empty where there is no GPU
  process::OutputSink output{};
  // What an earlier process of the task has listed, or null. It outlives this one.
  const std::vector<ListedTest>* list = nullptr;
};

// It starts at once, by listing the tests. No method waits. Destroying it kills all that it has started.
class TestProcess {
 public:
  virtual ~TestProcess() = default;

  // `read` is due when one of these is readable, and once after the constructor and each other method.
  virtual std::vector<int> descriptors() const = 0;
  virtual void read(TestEvents& events) = 0;

  // After Listed or BatchEnded. A runner that can keep a group's order by itself may run `at_once` tests at a
  // time.
  virtual void run(std::span<const TestNumber> batch, int at_once) = 0;

  // Asks it to end the batch after the running test. It may go on all the same.
  virtual void give_back() = 0;

  // Between batches. If it `is_last`, all the task's other processes have ended.
  virtual void quit(bool is_last) = 0;

  // Exited follows.
  virtual void kill(double grace_seconds) = 0;

  // An ancestor of its processes; -1 while it has none.
  virtual pid_t guard() const = 0;
};

std::unique_ptr<TestProcess> start_pytest(ProcessSetup setup);
std::unique_ptr<TestProcess> start_gtest(ProcessSetup setup);
std::unique_ptr<TestProcess> start_ctest(ProcessSetup setup);

}  // namespace gauntlet::runners
