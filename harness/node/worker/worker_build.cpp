#include "node/worker/worker_build.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include "model/text.hpp"
#include "node/discover/software.hpp"
#include "process/files.hpp"
#include "process/run_process.hpp"

namespace gauntlet::node {
namespace {

namespace fs = std::filesystem;

// The host code only launches and waits, so more optimisation would cost build time for nothing.
constexpr std::string_view host_flags = "-c -std=c++20 -O1";

// With _GNU_SOURCE, glibc 2.41 declares cospi and sinpi in a way that clashes with CUDA 12's headers.
constexpr std::string_view device_flags = "-c -std=c++17 -O2 -U_GNU_SOURCE -D_DEFAULT_SOURCE";

// Linked statically, so that the program runs where the toolkit and the compiler are missing.
constexpr std::string_view link_flags =
    "--no-device-link -cudart=static -ldl -Xcompiler=-static-libstdc++,-static-libgcc,-pthread,-s "
    "-Xlinker=--export-dynamic-symbol=ncclTunerPlugin_v3";

std::string host_compiler(const process::Environment& environment) {
  const std::string named = environment.get("CUDAHOSTCXX");
  return named.empty() ? environment.get("NVCC_CCBIN") : named;
}

std::string content_digest(const fs::path& file) {
  return fs::is_regular_file(file) ? hex_digest(process::MappedFile(file).bytes()) : "none";
}

}  // namespace

std::string recipe_digest(const process::Environment& environment) {
  utsname machine{};
  uname(&machine);
  std::string recipe =
      fmt::format("{}|{}|{}|{}|{}|{}", machine.machine, host_flags, device_flags, link_flags,
                  environment.get("NVCC_PREPEND_FLAGS"), environment.get("NVCC_APPEND_FLAGS"));
  for (const auto& [path, text] : worker_sources()) recipe += fmt::format("|{} {}", path, hex_digest(text));
  return hex_digest(recipe);
}

std::string compiler_digest(const Toolkit& toolkit, const process::Environment& environment) {
  const fs::path root = toolkit.root;
  std::string identity = fmt::format("{}|{}|{}", toolkit.build, content_digest(toolkit.nvcc),
                                     content_digest(library_folder(root) / "libcudart_static.a"));
  // Packages update these apart from nvcc. They are too large to read at each run.
  for (const fs::path& part : process::glob_paths(root, "{bin/ptxas,nvvm/bin/cicc}")) {
    identity += fmt::format("|{}", fs::file_size(part));
  }
  std::string host = host_compiler(environment);
  if (host.empty() || fs::is_directory(host)) host = fs::path(host) / "gcc";
  // conda's compilers sit beside nvcc, which looks there first.
  if (host == "gcc" && fs::exists(root / "bin/gcc")) host = root / "bin/gcc";
  identity += fmt::format("|{}|{}", content_digest(environment.find_program(host)),
                          process::capture_process({host, "--version"}, environment).output);
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
    identity += "|" + environment.get(variable);
  return hex_digest(identity);
}

WorkerBuild::WorkerBuild(const Toolkit& toolkit, const process::Environment& environment, fs::path folder)
    : compiler_{toolkit.nvcc}, folder_(std::move(folder)), libraries_(library_folder(toolkit.root)) {
  if (const std::string host = host_compiler(environment); !host.empty())
    compiler_.insert(compiler_.end(), {"-ccbin", host});
  // One translation unit for each side: parsing the headers is most of the work.
  const process::AppendedFile host_unit(folder_ / "host.cpp");
  const process::AppendedFile device_unit(folder_ / "device.cu");
  for (const auto& [path, text] : worker_sources()) {
    fs::create_directories((folder_ / path).parent_path());
    process::AppendedFile(folder_ / path).write(text);
    if (path.ends_with(".cpp")) host_unit.write(fmt::format("#include \"{}\"\n", path));
    if (path.ends_with(".cu")) device_unit.write(fmt::format("#include \"{}\"\n", path));
  }
}

std::vector<std::string> WorkerBuild::command(std::string_view flags,
                                              const std::vector<std::string>& rest) const {
  std::vector<std::string> words = compiler_;
  for (const std::string_view flag : split(flags, ' ')) words.emplace_back(flag);
  words.insert(words.end(), rest.begin(), rest.end());
  return words;
}

std::vector<std::string> WorkerBuild::compile_host() const {
  return command(host_flags, {"-I", folder_, folder_ / "host.cpp", "-o", host_object()});
}

std::vector<std::string> WorkerBuild::compile_device(const Target& target) const {
  const Target virtual_target{target.capability, target.features, true};
  return command(device_flags, {fmt::format("-gencode=arch={},code={}", virtual_target.text(), target.text()),
                                fmt::format("-DGAUNTLET_PTX={:d}", target.ptx), "-I", folder_,
                                folder_ / "device.cu", "-o", folder_ / "device.o"});
}

std::vector<std::string> WorkerBuild::link(const fs::path& host_object) const {
  std::vector<std::string> words = command(link_flags, {host_object, folder_ / "device.o", "-o", program()});
  // pip's toolkit has lib/ where nvcc looks for lib64/.
  if (!libraries_.empty()) words.insert(words.end(), {"-L", libraries_});
  return words;
}

}  // namespace gauntlet::node
