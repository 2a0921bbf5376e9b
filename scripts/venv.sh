# Sourced by start and test. Sets $root and $python, and defines `install`.

root=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
python=$root/.venv/bin/python

fail() {
    echo "stackviz: $1" >&2
    exit 1
}

make_venv() {
    for candidate in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$candidate" -m venv "$root/.venv" >/dev/null ||
                fail "Could not make $root/.venv. On Debian or Ubuntu, install python3-venv."
            return
        fi
    done
    fail "No Python 3.11 or later is on the PATH. Install one, and run this again."
}

# Runs pip only when the requirements differ from those that it last installed.
install() {
    { [ -x "$python" ] && [ -f "$root/.venv/bin/pip" ]; } || make_venv
    stamp=$root/.venv/$1.installed
    wanted=$(cat "$root/requirements.txt" "$root/$1")
    [ -f "$stamp" ] && [ "$wanted" = "$(cat "$stamp")" ] && return
    echo "Installing what is missing into $root/.venv. The first time takes a minute." >&2
    "$python" -m pip install -qq --disable-pip-version-check -r "$root/$1" >&2 ||
        fail "pip could not install $1. Fix what it reports above, and run this again."
    echo "$wanted" >"$stamp"
}

# Makes .venv/bin/stackviz, which runs this checkout.
link_command() {
    [ -e "$root/.venv/bin/stackviz" ] && return
    printf '#!/bin/sh\nbin=$(dirname "$(readlink -f "$0")")\n%s\n' \
        'exec "$bin/python" "$bin/../../manage.py" "$@"' >"$root/.venv/bin/stackviz"
    chmod +x "$root/.venv/bin/stackviz"
}
