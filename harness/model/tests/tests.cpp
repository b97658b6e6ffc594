#include "model/tests/tests.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <zstd.h>

#include <sstream>
#include <utility>

#include "model/text.hpp"

namespace gauntlet::inline model {
namespace {

constexpr std::size_t tests_in_a_block = 1024;

// zstd fails only for want of memory, since it is given nothing but its own output.
std::size_t checked_size(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw std::bad_alloc();
  return result;
}

std::vector<TestCase> tests_in(const std::string& block) {
  std::string bytes(ZSTD_getFrameContentSize(block.data(), block.size()), '\0');
  checked_size(ZSTD_decompress(bytes.data(), bytes.size(), block.data(), block.size()));
  std::istringstream stream(std::move(bytes));
  std::vector<TestCase> tests;
  cereal::BinaryInputArchive{stream}(tests);
  return tests;
}

}  // namespace

TestCounts& TestCounts::operator+=(const TestCounts& more) {
  passed += more.passed;
  failed += more.failed;
  expected += more.expected;
  skipped += more.skipped;
  not_run += more.not_run;
  return *this;
}

void TestCounts::add(const TestCase& test) {
  if (test.is_failure()) {
    ++(test.excuse == Excuse::expect ? expected : failed);
  } else {
    ++(test.result == TestCase::Result::passed ? passed : skipped);
    if (test.result == TestCase::Result::not_run) ++not_run;
  }
}

void TestList::Builder::add(TestCase test) {
  counts_.add(test);
  recent_.push_back(std::move(test));
  if (recent_.size() == tests_in_a_block) compress();
}

void TestList::Builder::compress() {
  if (recent_.empty()) return;
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(recent_);
  const std::string_view bytes = stream.view();
  std::string block(ZSTD_compressBound(bytes.size()), '\0');
  constexpr int fastest_level = 1;
  block.resize(
      checked_size(ZSTD_compress(block.data(), block.size(), bytes.data(), bytes.size(), fastest_level)));
  block.shrink_to_fit();
  blocks_.emplace_back(std::exchange(counts_, {}), std::move(block));
  recent_.clear();
}

TestList TestList::Builder::finish() && {
  compress();
  TestList list;
  list.blocks_ = std::move(blocks_);
  return list;
}

TestList::TestList(std::initializer_list<TestCase> tests) {
  Builder builder;
  for (const TestCase& test : tests) builder.add(test);
  *this = std::move(builder).finish();
}

void TestList::append(const TestList& more) {
  blocks_.insert(blocks_.end(), more.blocks_.begin(), more.blocks_.end());
}

void TestList::for_each(const Visitor& visit) const {
  for (const auto& [counts, block] : blocks_) {
    for (TestCase& test : tests_in(block)) visit(test);
  }
}

void TestList::for_each_failure(const Visitor& visit) const {
  for (const auto& [counts, block] : blocks_) {
    if (counts.failures() == 0) continue;
    for (TestCase& test : tests_in(block)) {
      if (test.is_failure()) visit(test);
    }
  }
}

TestCounts TestList::counts() const {
  TestCounts sum;
  for (const auto& [counts, block] : blocks_) sum += counts;
  return sum;
}

TestsById::TestsById(const TestList& tests, const std::function<std::string(const TestCase&)>& id)
    : list_(&tests) {
  counts_.reserve(tests.counts().total());
  tests.for_each([&](const TestCase& test) { counts_[stable_hash(id(test))].add(test); });
}

TestCounts TestsById::of(std::string_view id) const {
  const auto found = counts_.find(stable_hash(id));
  return found == counts_.end() ? TestCounts{} : found->second;
}

}  // namespace gauntlet::inline model
