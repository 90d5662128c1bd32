#!/bin/sh
# Runs in sh, bash and zsh, and through a symbolic link.
self=$(readlink -f -- "$0") || exit 2
exec node "${self%/*}/../dist/cli/teamgate.js" light-check "$@"
