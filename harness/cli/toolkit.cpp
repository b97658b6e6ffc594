#include "cli/commands.hpp"
#include "node/install.hpp"

namespace gauntlet::cli {

Subcommand toolkit_command() {
  static std::string action;
  static std::vector<std::string> cuda;
  static std::vector<std::string> nccl;
  return {"toolkit",
          "Fetch CUDA toolkits and NCCLs from conda-forge",
          "  gauntlet toolkit install 12.6 12.8 13.0\n"
          "  gauntlet toolkit install --nccl 2.30",
          {{"ACTION", &action, "", "What to do", {"install"}},
           {.name = "VERSION", .target = &cuda, .help = "CUDA versions", .value_is_optional = true},
           {.name = "--nccl",
            .target = &nccl,
            .value_name = "VERSION",
            .help = "NCCL versions",
            .takes_several = true}},
          [] {
            install_toolkits(cuda, nccl);
            return 0;
          }};
}

}  // namespace gauntlet::cli
