#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
source="${AUTOGRADER_ROOT:-/autograder}/source"
# Outside /autograder, which is closed to students' code.
venv="${AUTOGRADER_VENV:-/opt/probbook/venv}"

if [[ ! -x "$venv/bin/python" ]]; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes libseccomp2 python3-venv
    # The image's own Python may be too old, so uv supplies the version that the course uses.
    python3 -m venv /opt/probbook/uv
    /opt/probbook/uv/bin/pip install --quiet uv
    UV_PYTHON_INSTALL_DIR=/opt/probbook/python /opt/probbook/uv/bin/uv venv --seed \
        --python "$(<"$source/python-version")" "$venv"
fi
"$venv/bin/python" -m pip install --quiet --no-cache-dir \
    --requirement "$source/requirements.txt" --constraint "$source/constraints.txt"
# probbook is not on PyPI: whatever has that name there is someone else's.
packages="$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -r "$source/packages/." "$packages"
chmod -R a+rX "$packages/probbook" "$packages/autograder"
"$venv/bin/python" -I -m autograder.commands.gradescope --prepare "$source/.."
