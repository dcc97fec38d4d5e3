#!/bin/sh
# Builds and runs the tests beside this file, and prints TAP. It fails if any of them does.
# A test is cut off after QUOD_TEST_SECONDS.
seconds=${QUOD_TEST_SECONDS:-5}
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
number=0
failures=0

verdict() {
    number=$((number + 1))
    case $2 in
    0)
        echo "ok $number - $1"
        return
        ;;
    124 | 137) echo "not ok $number - $1 (cut off after $seconds s)" ;;
    *) echo "not ok $number - $1" ;;
    esac
    failures=$((failures + 1))
    head -n 12 "$scratch/log" | awk '{ print "# " $0 }'
}

limited() {
    { timeout -k 1 "$seconds" "$@" </dev/null >/dev/null; } 2>"$scratch/log"
}

# NAME COMPILER ARGUMENT...
native() {
    name=$1
    shift
    "$@" -o "$scratch/test" >"$scratch/log" 2>&1 && limited "$scratch/test"
    verdict "$name" $?
}

# NAME FILE
script() {
    limited sh -- "$2"
    verdict "$1" $?
}

# NAME
unseen() {
    number=$((number + 1))
    echo "not ok $number - $1 # TODO no sanitizer sees the use of an unwritten value"
}
