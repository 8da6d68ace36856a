# shellcheck shell=bash
# shellcheck disable=SC2034
# What the scripts in this folder share. They work in the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Makes buffers small, so that short inputs reach their edges.
small_buffers=-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
longest_input=12288
sanitize=(-Db_sanitize='address,undefined' -Db_lundef=false)
# Before version 20, clang's check of pointers objects to NULL + 0, which is the end of every empty vector.
# gcc's does not, and the tests run under that.
sanitizer_flags="-gline-tables-only -fno-sanitize-recover=all -fno-sanitize=pointer-overflow"

# configure DIRECTORY COMPILER C_FLAGS [MESON_OPTION...]
configure() {
    [ -f "$1/build.ninja" ] || CC=$2 meson setup "$1" -Dc_args="$3" -Dman=disabled "${@:4}" >/dev/null
}

# build DIRECTORY [PROGRAM...] prints only on failure.
build() {
    flock "$1" ninja -C "$@" >"$1/build.log" || { cat "$1/build.log" && return 1; }
}

build_for_afl() {
    configure build-afl afl-clang-fast "$sanitizer_flags" "${sanitize[@]}"
    build build-afl fuzz/fuzz-engine fuzz/fuzz-tool
    export AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_NO_AFFINITY=1
    export ASAN_OPTIONS=abort_on_error=1:symbolize=0:detect_leaks=0:malloc_context_size=0:quarantine_size_mb=8
}

# gather BUILD TARGET fills BUILD/inputs/TARGET with the target's seeds and past findings.
gather() {
    local inputs=$1/inputs/$2
    rm -rf "$inputs"
    mkdir -p "$inputs"
    "$1/fuzz/fuzz-tool" seed "$2" "$inputs"
    if [ -d "fuzz/findings/$2" ]; then cp "fuzz/findings/$2"/* "$inputs"; fi
}

# add_corpus BUILD TARGET adds the kept corpus to those.
add_corpus() {
    if [ -f "fuzz/corpus/$2.tar.xz" ]; then tar -xf "fuzz/corpus/$2.tar.xz" -C "$1/inputs/$2"; fi
}

# dictionary BUILD TARGET prints the path of the target's dictionary, with the words that all share.
dictionary() {
    local words=$1/inputs/$2.dict
    cp fuzz/dictionaries/common.dict "$words"
    if [ -f "fuzz/dictionaries/$2.dict" ]; then cat "fuzz/dictionaries/$2.dict" >>"$words"; fi
    echo "$words"
}

# replay BUILD TARGET runs those inputs, with every writer.
replay() {
    local log=$1/inputs/$2.log
    "$1/fuzz/fuzz-tool" replay "$2" "$1/inputs/$2"/* 2>"$log" || { tail -n 60 "$log" && return 1; }
}
