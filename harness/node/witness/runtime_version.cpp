// The runtime has its version in no text, only in the code of cudaRuntimeGetVersion, which is the same from
// CUDA 11 to 13. Other libraries have functions of that shape, so the number counts only if it is also passed
// as a third argument shortly before, as cudaGetDriverEntryPoint does.

#include "node/witness/runtime_version.hpp"

#include <cstring>

#include "model/text.hpp"

namespace gauntlet::node {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t most_bytes_between = 256 << 10;

std::uint32_t word_at(std::string_view code, std::size_t at) {
  std::uint32_t word = 0;
  std::memcpy(&word, &code[at], sizeof word);
  return word;
}

struct Candidate {
  std::uint32_t number = 0;
  std::string as_argument{};  // the instruction that would pass it
};

// test %rdi,%rdi; je; movl $N,(%rdi); xor %eax,%eax; ret. And mov $N,%edx.
Candidate x86_candidate(std::string_view code, std::size_t at) {
  constexpr auto before = "\x48\x85\xff\x74\x0b\xc7\x07"sv;
  if (!code.substr(0, at).ends_with(before)) return {};
  return {word_at(code, at), "\xba" + std::string(code.substr(at, 4))};
}

// mov w2,#N; mov w0,#0; str w2,[x1]; ret.
Candidate arm_candidate(std::string_view code, std::size_t at) {
  const auto instruction = word_at(code, at);
  if ((instruction & 0xffe0001f) != 0x52800002) return {};
  return {(instruction >> 5) & 0xffff, std::string(code.substr(at, 4))};
}

Version version_in_code(std::string_view code, bool is_arm) {
  const std::string_view after =
      is_arm ? "\x00\x00\x80\x52\x22\x00\x00\xb9\xc0\x03\x5f\xd6"sv : "\0\0\x31\xc0\xc3"sv;
  const std::size_t lead = is_arm ? 4 : 2;
  for (std::size_t from = lead; from < code.size();) {
    const std::size_t found = find_in(code, after, from);
    if (found == std::string_view::npos) break;
    from = found + 1;
    const std::size_t at = found - lead;
    const auto [number, as_argument] = is_arm ? arm_candidate(code, at) : x86_candidate(code, at);
    const std::size_t start = at - std::min(at, most_bytes_between);
    if (number >= 9000 && number % 10 == 0 && number % 1000 < 200 &&
        code.substr(start, at - start).find(as_argument) != std::string_view::npos)
      return Version::of_cuda_number(static_cast<int>(number));
  }
  return {};
}

}  // namespace

Version runtime_version_in(const OpenFile& file) {
  const bool is_arm = file.header().e_machine == EM_AARCH64;
  Version version;
  for (const Elf64_Phdr& segment : file.segments()) {
    if (!version.empty() || segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    file.scan(segment.p_offset, segment.p_filesz, most_bytes_between, [&](std::string_view code) {
      version = version_in_code(code, is_arm);
      return !version.empty();
    });
  }
  return version;
}

}  // namespace gauntlet::node
