#pragma once

// For tests: a folder with a suite, and real pytest processes that run it.

#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "runners/test_process.hpp"
#include "support/scratch_folder.hpp"

namespace gauntlet::runners {

// One process and all that it has said. Each call waits for its answer.
class DrivenPytest {
 public:
  explicit DrivenPytest(ProcessSetup setup) {
    setup.output = [this](std::string_view text) { output += text; };
    process = start_pytest(std::move(setup));
    wait_until([&] { return list.has_value(); });
  }

  void wait_until(const std::function<bool()>& is_done) {
    const process::Deadline deadline = process::after_seconds(120);
    for (read(); !is_done() && !exited; read()) {
      if (process::Clock::now() > deadline) throw std::runtime_error("pytest does not answer:\n" + output);
      std::vector<pollfd> waiting;
      for (const int descriptor : process->descriptors()) waiting.push_back({descriptor, POLLIN, 0});
      process::poll_until(waiting, deadline);
    }
  }

  void start(const std::vector<TestNumber>& batch) {
    is_in_batch = true;
    process->run(batch, 1);
  }

  DrivenPytest& run(const std::vector<TestNumber>& batch) {
    start(batch);
    wait_until([&] { return !is_in_batch; });
    return *this;
  }

  DrivenPytest& run_all() {
    std::vector<TestNumber> all(tests().size());
    std::iota(all.begin(), all.end(), 0);
    return run(all);
  }

  // Whether it ended as expected.
  bool quit(bool is_last = true) {
    process->quit(is_last);
    wait_until([] { return false; });
    return exited && exited->is_expected;
  }

  const std::vector<ListedTest>& tests() const {
    if (!list) throw std::runtime_error("pytest has listed nothing:\n" + output);
    return list->tests;
  }

  const TestCase& result(const std::string& name) const { return ended.at(name).result; }

  // By the tests' names.
  std::map<std::string, std::string> outcomes() const {
    std::map<std::string, std::string> all;
    for (const auto& [name, end] : ended) all[name] = name_of(end.result.result);
    return all;
  }

  std::unique_ptr<TestProcess> process;
  std::string output;
  std::optional<Listed> list;
  std::string running;
  std::map<std::string, TestEnded> ended;
  std::vector<TestCase> errors;
  bool is_in_batch = false;
  bool was_stopped = false;
  std::optional<Exited> exited;

 private:
  void read() {
    TestEvents events;
    process->read(events);
    for (TestEvent& event : events) std::visit([&](auto& held) { take(std::move(held)); }, event);
  }

  void take(Listed event) { list = std::move(event); }
  static void take(const SetUpStarted& /*event*/) { ADD_FAILURE() << "pytest sets up within a test"; }
  void take(TestStarted event) { running = tests().at(event.test).name; }
  void take(TestEnded event) { ended[std::exchange(running, "")] = std::move(event); }
  void take(BatchEnded /*event*/) { is_in_batch = false; }
  void take(StopAsked /*event*/) { was_stopped = true; }
  void take(RunnerFailed event) { errors.push_back(std::move(event.error)); }
  void take(Exited event) { exited = std::move(event); }
};

class PytestSuite : public testing::Test {
 protected:
  using Outcomes = std::map<std::string, std::string>;

  PytestSuite() {
    folder.write("pytest.ini", "[pytest]\n");
    const std::string python = environment.get("GAUNTLET_TEST_PYTHON");
    environment.set("PYTHON", python.empty() ? "/usr/bin/python3" : python);
    // Loading all that are installed would double the time of these tests.
    environment.set("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    environment.unset("PYTHONHASHSEED");
  }

  void write(const std::string& name, const std::string& code) const {
    folder.write(name, "import os, subprocess, sys, time, pytest\n" + code);
  }

  ProcessSetup setup_of(const std::string& script) {
    const std::filesystem::path own = scratch.path() / ("cell" + std::to_string(started));
    std::filesystem::create_directory(own);
    environment.set("GAUNTLET_CELL_DIR", own);
    return {.command = {.script = "cd " + folder.path().string() + "; " + script},
            .environment = environment,
            .scratch = scratch.path() / task,
            .number = started++,
            .witness = witness};
  }

  DrivenPytest start_script(const std::string& script) { return DrivenPytest(setup_of(script)); }

  DrivenPytest start(const std::string& options = "") {
    return start_script("exec $PYTHON -m pytest " + options);
  }

  void wait_for_file(const std::string& name) const {
    const process::Deadline deadline = process::after_seconds(120);
    while (!std::filesystem::exists(folder.path() / name) && process::Clock::now() < deadline)
      poll(nullptr, 0, 5);
  }

  test::ScratchFolder folder;
  test::ScratchFolder scratch;
  std::string task = std::string(120, 't');  // too long for a socket's address
  process::Environment environment = process::Environment::current();
  std::filesystem::path witness;
  int started = 0;
};

}  // namespace gauntlet::runners
