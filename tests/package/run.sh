#!/usr/bin/env bash
# Gets the committed tree as outsiders do, in every way, and uses it from unrelated folders.
# usage: run.sh [--quick]   --quick shortens the runs of llama.json
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
clone=$scratch/clone
prefix=$scratch/moved
outside=$scratch/outside
shortening=()
[[ ${1:-} != --quick ]] || shortening=(--set model.num_layers=2 --set decode.max_new_tokens=4)

export CMAKE_GENERATOR=Ninja CMAKE_BUILD_TYPE=Release SYSTEMC_DISABLE_COPYRIGHT_MESSAGE=1
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# Build folders lie right under the clone, so that ccache has the objects of `./dev build`.
if command -v ccache >/dev/null; then
  export CCACHE_BASEDIR=$clone CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
fi

step() { echo "package: [${SECONDS} s] $1"; }

fail() {
  echo "package: FAILED: $1" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2 && fail "$*"; }
}

# build SOURCE BUILD [CMAKE OPTIONS]
build() {
  quietly cmake -S "$1" -B "$2" "${@:3}"
  quietly cmake --build "$2"
}

# build_outside FOLDER [CMAKE OPTIONS]: a copy of the folder, against the moved installation.
build_outside() {
  local copy=$outside/${1##*/}
  cp -r "$root/$1" "$copy"
  build "$copy" "$copy/build" -DCMAKE_PREFIX_PATH="$prefix" "${@:2}"
}

# check NAME PROGRAM
check() { python3 -B "$root/tests/package/check_consumers.py" "$1" "$prefix/bin/vp_npu" "$2"; }

run_llama() (
  cd "$(mktemp -d -p "$scratch")"
  quietly "$1" --workload llama.json "${shortening[@]}"
  grep -q '"tokens_per_s"' out/llama/result.json || fail "$1 gave no result"
)

without_systemc() (
  export PKG_CONFIG_LIBDIR=$scratch/nothing PKG_CONFIG_PATH=
  "$@" -DCMAKE_DISABLE_FIND_PACKAGE_SystemCLanguage=ON
)

step "a build from a git URL"
git -c advice.detachedHead=false clone --quiet "file://$root" "$clone"
build "$clone" "$clone/build" -DVP_NPU_BUILD_TESTS=OFF
! grep -E -m1 -e '-Werror|-march=' "$clone/build/compile_commands.json" ||
  fail "a user's build has those flags"
run_llama "$clone/build/vp_npu"
quietly cmake --install "$clone/build" --prefix "$scratch/installed"
mv "$scratch/installed" "$prefix"

step "the Debian package"
quietly cpack --config "$clone/build/CPackConfig.cmake" -B "$scratch/deb"
depends=$(dpkg-deb --field "$scratch"/deb/*.deb Depends)
for library in systemc fmt hwy boost-program-options pcre2 utf8proc sndfile soxr; do
  [[ $depends == *lib$library* ]] || fail "lib$library is not among its dependencies: $depends"
done
dpkg-deb --extract "$scratch"/deb/*.deb "$scratch/unpacked"

step "a parent project with add_subdirectory and its own SystemC target"
CMAKE_CXX_COMPILER_LAUNCHER=${CCACHE_BASEDIR:+$root/tests/package/as_top_level.sh} \
  build "$clone/tests/package/parent" "$clone/build-parent"
check twin "$clone/build-parent/twin"
quietly without_systemc cmake -S "$clone" -B "$clone/build-compiler" -DVP_NPU_COMPONENTS=compiler

step "the unpacked and the moved installation, with the sources gone"
rm -rf "$clone"
run_llama "$scratch/unpacked/usr/bin/vp_npu"
[[ $(ls "$prefix/include") == vp_npu ]] || fail "the installation has other headers than vp_npu/"
read -ra systemc_flags <<<"$(pkg-config --cflags systemc) -DSC_CPLUSPLUS=201703L"
for header in "$prefix"/include/vp_npu/*.h*; do
  quietly c++ -std=c++20 -Wall -Wextra -Werror -fsyntax-only -I "$prefix/include" "${systemc_flags[@]}" \
    -DSC_INCLUDE_DYNAMIC_PROCESSES -include "$header" -x c++ /dev/null
done

step "the examples"
mkdir "$outside"
build_outside platform/examples/minimal
check minimal "$outside/minimal/build/minimal_soc"
build_outside platform/examples/shared_dram
check shared_dram "$outside/shared_dram/build/shared_dram"

step "the frozen clients"
build_outside tests/compatibility/clients
VP_NPU=$prefix/bin/vp_npu VP_NPU_CLIENTS=$outside/clients/build \
  PYTHONPATH=$root/tests/compatibility:$root/tests/support quietly python3 -B -m unittest test_clients

step "the plug-ins, in our program and in an integrator's"
build_outside platform/examples/plugin
build_outside platform/examples/verilator
build_outside tests/package/own_model
for hardware in plugin/build/bit_serial.json verilator/build/verilated_array.json; do
  quietly "$prefix/bin/vp_npu" --workload tiny --set model.activation_precision=int8 \
    --hardware "$outside/$hardware" --check --out "$scratch/swapped"
  quietly "$prefix/bin/vp_npu" contract --role mac --hardware "$outside/$hardware"
  quietly "$outside/own_model/build/own_model" "$outside/$hardware"
done

step "the models alone, and the compiler without SystemC"
build_outside tests/package/models_only -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON
without_systemc build_outside tests/package/compiler_only
[[ $(ldd "$outside/compiler_only/build/compile") != *systemc* ]] || fail "it links SystemC"
check compiler "$outside/compiler_only/build/compile"
refusal=$(without_systemc cmake -S "$outside/models_only" -B "$scratch/refused" \
  -DCMAKE_PREFIX_PATH="$prefix" 2>&1) && fail "the models were found without SystemC"
[[ $refusal == *"models needs SystemC"* ]] || fail "the refusal does not say why: $refusal"

step "all is well"
