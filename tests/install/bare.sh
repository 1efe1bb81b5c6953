#!/usr/bin/env bash
# Usage: bare.sh [FOLDER]
# Runs ./dev demo and ./dev test on a copy of this checkout, in a bare Debian 13. With a FOLDER, the
# system is made there and kept, and a later run goes on in it. It needs root, the network and about
# 2.5 GB in /var/tmp, and runs debootstrap with the mirror that apt uses.
#
# Everything happens in namespaces of its own. Its mounts never show on the host, and the kernel
# ends them, and every process, however this script ends.
set -euo pipefail
PATH=$PATH:/usr/sbin
self=$(readlink -f "${BASH_SOURCE[0]}")
checkout=${self%/tests/install/*}
suite=trixie

die() {
    printf 'bare: %s\n' "$*" >&2
    exit 1
}

# Where this machine gets Debian's main archive, as opposed to security updates or backports.
mirror() {
    # shellcheck disable=SC2016 # apt fills it in
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

bootstrap() {
    local root=$1 mirror proxy=
    mirror=$(mirror)
    [[ $mirror ]] || die "apt knows no mirror of Debian; run apt-get update, or add one"
    eval "$(apt-config shell proxy Acquire::http::Proxy)"
    [[ -z $proxy ]] || export http_proxy=$proxy
    debootstrap --variant=minbase "$suite" "$root" "$mirror"
    [[ -z $proxy ]] || echo "Acquire::http::Proxy \"$proxy\";" >"$root/etc/apt/apt.conf.d/proxy"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d" # no daemons
    cp /etc/hosts "$root/etc/hosts"
    mkdir "$root/podsim"
}

# The root becomes a mount, since Chromium and unshare need one. debootstrap has made the few nodes
# of /dev, so none of the host's is shared.
mount_kernel() {
    local root=$1
    mount --bind "$root" "$root"
    mount -t proc proc "$root/proc"
    mount -t sysfs -o ro sysfs "$root/sys"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
    mount -t tmpfs tmpfs "$root/dev/shm"
}

copy_checkout() {
    git -C "$checkout" -c safe.directory="$checkout" ls-files -z --cached --others \
        --exclude-standard | tar -C "$checkout" --null --files-from=- --ignore-failed-read -c |
        tar -C "$1" -x --no-same-owner
}

inside() {
    local root=$1
    [[ -d $root/podsim ]] || bootstrap "$root"
    mount_kernel "$root"
    find "$root/podsim" -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} +
    copy_checkout "$root/podsim"
    chroot "$root" env -i -C /podsim HOME=/root PATH=/usr/sbin:/usr/bin \
        ${http_proxy:+"http_proxy=$http_proxy"} sh -exc './dev demo; ./dev test'
    echo "bare: both commands passed on Debian $(<"$root/etc/debian_version")"
}

# shellcheck disable=SC2317 # the trap calls it
clean_up() {
    local running
    running=$(jobs -pr)
    [[ -z $running ]] || { kill -KILL "$running" && sleep 1; } # for the last of them to go
    [[ -z $scratch ]] || rm -rf --one-file-system "$scratch"
}

if (($$ == 1)) && [[ ${1:-} == --inside ]]; then
    inside "$2"
    exit
fi

[[ $# -le 1 && ${1:-} != -* ]] || die "the only argument is a folder in which to keep the system"
((EUID == 0)) || exec sudo "$self" "$@"
scratch=
trap clean_up EXIT
(($# == 1)) || scratch=$(mktemp -d /var/tmp/podsim-bare.XXXXXX)
root=$(readlink -m "${1:-$scratch/root}")
[[ $root/ != "$checkout"/* ]] || die "$root would be copied into itself; name one outside the checkout"
[[ ! -e $root || -z $(ls -A "$root") || ($root != / && -d $root/podsim && -x $root/usr/bin/apt) ]] ||
    die "$root holds something else; name a new folder"

# In the background, so that a signal is heard at once. The tests need the signals that bash ignores
# there.
env --default-signal setpriv --pdeathsig KILL \
    unshare --mount --propagation private --pid --kill-child "$self" --inside "$root" &
wait $!
