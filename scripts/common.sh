# shellcheck shell=bash
# What the scripts that check and release share. It stops at the first failure, and says where that was.
set -Eeuo pipefail
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR
# shellcheck disable=SC2034 # for the scripts
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" && false; }
}

# Makes the folder $work, which is removed at the end, and goes there.
enter_empty_folder() {
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work"
}

# python_with FOLDER REQUIREMENTS: makes or updates a virtual environment, and puts it first on the PATH.
python_with() {
    [ -x "$1/bin/pip" ] || python3 -m venv "$1"
    quietly "$1/bin/pip" install --disable-pip-version-check --no-compile -r "$2"
    PATH=$1/bin:$PATH
}
