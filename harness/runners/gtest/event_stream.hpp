#pragma once

// The receiving end of --gtest_stream_result_to. Unlike printed lines, it is apart from what tests print, and
// is there whatever printer the program has.

#include <string>
#include <vector>

#include "process/descriptor.hpp"
#include "runners/batches/output.hpp"

namespace gauntlet::runners::gtest {

class EventStream {
 public:
  EventStream();

  const std::string& address() const { return address_; }
  std::vector<int> descriptors() const;

  // Adds the lines that have come. False if more are waiting.
  bool receive(std::vector<std::string>& lines, bool has_exited);

  // Whether another process has sent events too. Those are dropped.
  bool has_second_program() const { return programs_ > 1; }

 private:
  struct Connection {
    process::Descriptor socket;
    batches::LineSplitter splitter{};
    int program = 0;  // from 1 once it has sent an event; the child of a death test sends none
  };

  bool read(Connection& connection, std::vector<std::string>& lines, bool has_exited);

  process::Descriptor listener_;
  std::string address_;
  std::vector<Connection> connections_;
  int programs_ = 0;
};

}  // namespace gauntlet::runners::gtest
