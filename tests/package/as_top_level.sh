#!/usr/bin/env bash
# A compiler launcher for the parent project. In a subdirectory, vp_npu's commands differ in three
# paths that change no object but that ccache hashes, and everything would be compiled again.
set -euo pipefail

[[ $* == *" -MT vp_npu/"* ]] || exec ccache "$@"
ln -sT vp_npu/joined joined 2>/dev/null || true
arguments=()
previous=
for argument; do
  [[ $previous != -MT ]] || argument=${argument#vp_npu/}
  # The libraries' own sources use nothing from this folder.
  [[ $argument != -I*/vp_npu/include ]] || argument=${argument%/vp_npu/include}/include
  [[ $argument != */vp_npu/joined/*.cpp ]] || argument=$PWD/joined/${argument##*/}
  arguments+=("$argument")
  previous=$argument
done
exec ccache "${arguments[@]}"
