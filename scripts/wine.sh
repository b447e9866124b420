#!/usr/bin/env bash
# Windows' Python under Wine, on the clone in the current folder. It needs wine64 and micromamba.
#   scripts/wine.sh setup        installs Python and a Windows bundle into WINEPREFIX
#   scripts/wine.sh demo         runs the demo in a temporary folder
#   scripts/wine.sh core         runs the core tests
#   scripts/wine.sh ARGUMENTS    runs Python with these, such as -m pytest tests/cli
set -euo pipefail
export WINEPREFIX=${WINEPREFIX:-$PWD/build/wine} WINEDEBUG=-all WINEPATH='C:\python;C:\python\Library\bin'
# Wine 8 lacks functions of the C runtime that NumPy calls, so Microsoft's own is taken.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml,winedbg.exe='
# It also lacks the one by which torch's OpenMP asks how the processors are grouped.
export KMP_AFFINITY=disabled
export OPENSSL_CONF=NUL # conda-forge's openssl comes without its settings
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
drive=$WINEPREFIX/drive_c
python='C:\platctl\Scripts\python.exe'
# Those that touch files, processes and sockets most, for what they cost.
core=(
    tests/api/test_whole_files.py
    tests/cli/test_{loads,predict,windows}.py
    tests/ingest/readers/test_{databases,exports,formats,given_tables,stopping}.py
    tests/store/sources tests/store/test_{connection,read_only_folder}.py
    tests/store/test_upgrade.py::test_a_kill_during_the_upgrade_leaves_the_released_store
    tests/training/test_worker_processes.py
    tests/web/guard/test_serve.py
)

# Python cannot start under Wine with a file as one of its streams, so all three are pipes.
windows() { : | "$(command -v wine64 || echo /usr/lib/wine/wine64)" "$@" 2>&1 | cat; }

# Libraries written in Rust take random numbers from a DLL that Wine 8 lacks. This one forwards.
add_random_numbers() {
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$drive/random.def"
    ld -m i386pep --shared -e 0 -o "$drive/windows/system32/bcryptprimitives.dll" "$drive/random.def"
}

setup() {
    windows winecfg -v win10
    # onnxruntime looks for graphics cards. With no screen, Wine's Direct3D then crashes libpq.
    windows reg add 'HKCU\Software\Wine\Direct3D' /v renderer /d no3d /f
    add_random_numbers
    CONDA_OVERRIDE_WIN=10 micromamba create -qy -p "$drive/python" -c conda-forge --platform win-64 python=3.11
    rm -rf "$drive/python/lib" # a Unix layout, which would hide Lib
    cp --remove-destination "$drive/python/ucrtbase.dll" "$drive/windows/system32/"
    python3 scripts/bundle --for windows --python 3.11 --extras mysql,mssql,oracle,dev --output "$drive/bundle"
    cd "$drive/bundle"
    windows 'C:\python\python.exe' -m venv --clear 'C:\platctl'
    windows "$python" -m pip --isolated install -q --no-compile --no-index --no-deps -r requirements.txt
    windows "$python" -m pip check
}

if [ "${1:-}" = setup ]; then
    mkdir -p "$WINEPREFIX"
    setup
    exit
fi
export PYTHONPATH="Z:$PWD/platform;Z:$PWD/cli;Z:$PWD/web" PYTEST_DEBUG_TEMPROOT='C:\windows\temp'
case ${1:-} in
demo)
    folder=$(mktemp -d -p "$drive")
    trap 'rm -rf "$folder"' EXIT
    cd "$folder"
    windows "$python" -m platctl_cli demo
    ;;
core) windows "$python" -m pytest "${core[@]}" "${@:2}" ;;
*) windows "$python" "$@" ;;
esac
