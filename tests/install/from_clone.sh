#!/usr/bin/env bash
# Builds the last commit in a clone of its own, installs and packages it, and deletes the clone. Then
# the program that was built, the installed one and the packaged one must each run a scenario.
set -euo pipefail
checkout=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
folder=$(mktemp -d "${TMPDIR:-/tmp}/podsim-clone.XXXXXX")
trap 'rm -rf "$folder"' EXIT
cd "$folder"

clone="$folder/a clone"
git -c advice.detachedHead=false clone --quiet "$checkout" "$clone"
# Unoptimised, which is much quicker to build.
cmake -S "$clone" -B "$clone/build" -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=None
cmake --build "$clone/build" --target podsim_program --parallel "$(nproc)" | sed '/^\[[0-9]/d'
cmake --install "$clone/build" --prefix installed >/dev/null
cpack --config "$clone/build/CPackConfig.cmake" -B "$folder/package" >/dev/null
dpkg-deb --extract package/podsim_*.deb unpacked
install -D "$clone/build/podsim" built/podsim
rm -rf "$clone"

if grep --recursive --files-with-matches --fixed-strings "$clone" built installed unpacked; then
    echo "these files name the clone" >&2
    exit 1
fi
for program in built/podsim installed/bin/podsim unpacked/usr/bin/podsim; do
    "$program" init failure --out "work/$program" >/dev/null
    # The scenario expects its end, which is worked out by hand, to the second.
    "$program" run "work/$program/failure.json" --out "work/$program/results" >/dev/null
    test -s "work/$program/results/report.html"
    echo "$program runs with the clone gone"
done
