// Gauntlet with stand_in_worker.cpp in place of the programs that need a GPU. It is never installed.

#include "cli/program.hpp"

namespace {

class StandIns : public gauntlet::node::GpuPrograms {
 public:
  bool can_use_declared_gpus() const override { return true; }

  std::filesystem::path worker(const gauntlet::node::Task& task,
                               gauntlet::node::WorkerCache& cache) const override {
    return task.needs().gpu_use == gauntlet::GpuUse::held ? program() : GpuPrograms::worker(task, cache);
  }

  std::string prober(bool /*gpus_are_declared*/) const override { return program(); }

 private:
  static std::filesystem::path program() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "stand_in_worker";
  }
};

}  // namespace

int main(int argc, char** argv) {
  return gauntlet::cli::main(argc, argv, StandIns());
}
