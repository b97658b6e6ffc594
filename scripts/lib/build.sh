# shellcheck shell=bash

gauntlet=build/bin/gauntlet

# Open MPI refuses root, which is who runs most containers.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# build TARGET [CMAKE_OPTION...]
build() {
  mkdir -p build
  cmake -S . -B build -G Ninja "${@:2}" >build/configure.log || { cat build/configure.log >&2 && return 1; }
  cmake --build build --target "$1" --parallel "$(nproc)"
}

# Whether `gauntlet doctor` has a line such as "CUDA 12" or "GPU 0".
doctor_finds() { [[ $("$gauntlet" doctor) =~ $'\n'\ +$1\ +${2:-[0-9]} ]]; }
