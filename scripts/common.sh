# What the scripts that install outside components share. They print only paths on standard output.
# shellcheck shell=bash

# The name of each folder in the cache holds all that it was made from, so a stale one is never used.
# shellcheck disable=SC2034 # the scripts use it
proctor_cache=${XDG_CACHE_HOME:-$HOME/.cache}/proctor

say() { echo "${0##*/}: $*" >&2; }

die() {
  say "$@"
  exit 1
}

# need PROGRAM ADVICE
need() { command -v "$1" >/dev/null || die "$1 is missing: install $2"; }

# checksum prints a short name for its standard input.
checksum() { cksum | cut -d' ' -f1; }

installed() { [[ -e $1/.complete ]]; }

# once FOLDER COMMAND... runs COMMAND, which fills FOLDER, unless it has done so before.
once() {
  installed "$1" && return
  say "installing into $1"
  rm -rf "$1"
  "${@:2}" >&2
  touch "$1/.complete"
}

# npm_install FOLDER [PACKAGE...]
npm_install() {
  need npm Node.js
  npm install --no-package-lock --no-audit --no-fund --no-update-notifier --ignore-scripts --loglevel error --prefix "$@"
}

# pip_install FOLDER ARGUMENT... installs into a new virtual environment.
pip_install() {
  need python3 "Python 3.11 or later"
  python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

# conda_install FOLDER ARGUMENT...
conda_install() {
  need micromamba "it from https://mamba.readthedocs.io"
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# apt_install PACKAGE... installs those of Debian's packages that are missing.
apt_install() {
  local present apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  present=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed || true)
  ((present == $#)) && return
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends --no-upgrade "$@" >/dev/null
}

# lint_python ENVIRONMENT FOLDER runs the environment's ruff and mypy on the folder.
lint_python() {
  "$1/bin/ruff" check --no-cache "$2"
  "$1/bin/ruff" format --no-cache --check "$2"
  "$1/bin/mypy" --strict --cache-dir /dev/null "$2"
}
