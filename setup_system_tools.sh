#!/usr/bin/env bash
# Installs ripgrep, ffmpeg and poppler, or the ones named (rg, ffmpeg, pdftoppm), if they are missing.
set -euo pipefail

[ $# -gt 0 ] || set -- rg ffmpeg pdftoppm
manager=""
for candidate in brew apt-get dnf pacman zypper apk; do
  if command -v "$candidate" >/dev/null; then manager=$candidate; break; fi
done

packages=()
for program in "$@"; do
  command -v "$program" >/dev/null && continue
  case "$program:$manager" in
    rg:*) packages+=(ripgrep) ;;
    ffmpeg:dnf) packages+=(ffmpeg-free) ;;
    ffmpeg:*) packages+=(ffmpeg) ;;
    pdftoppm:brew | pdftoppm:pacman) packages+=(poppler) ;;
    pdftoppm:zypper) packages+=(poppler-tools) ;;
    pdftoppm:*) packages+=(poppler-utils) ;;
    *) echo "$program: not a program that parakb needs. Name rg, ffmpeg or pdftoppm." >&2; exit 2 ;;
  esac
done
[ ${#packages[@]} -gt 0 ] || exit 0

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
echo "Installing ${packages[*]}"
case "$manager" in
  brew) brew install "${packages[@]}" ;;
  apt-get)
    as_root apt-get update -qq || true # one unreachable repository need not stop the rest
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${packages[@]}" >/dev/null
    ;;
  dnf) as_root dnf install -y "${packages[@]}" ;;
  pacman) as_root pacman -S --needed --noconfirm "${packages[@]}" ;;
  zypper) as_root zypper install -y "${packages[@]}" ;;
  apk) as_root apk add "${packages[@]}" ;;
  *) echo "No known package manager. Install ${packages[*]} yourself." >&2; exit 1 ;;
esac
