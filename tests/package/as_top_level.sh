#!/usr/bin/env bash
# A compiler launcher for the parent project. In a subdirectory, vp_npu's commands differ in two
# paths that change no object but that ccache hashes, and everything would be compiled again.
set -euo pipefail

[[ $* == *" -MT vp_npu/"* ]] || exec ccache "$@"
arguments=()
previous=
for argument; do
  [[ $previous != -MT ]] || argument=${argument#vp_npu/}
  # The libraries' own sources use nothing from this folder.
  [[ $argument != -I*/vp_npu/include ]] || argument=${argument%/vp_npu/include}/include
  arguments+=("$argument")
  previous=$argument
done
exec ccache "${arguments[@]}"
