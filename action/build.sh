#!/usr/bin/env bash
# Install, and build or check. The exit status is that command's, and `reported` says whether it left a report.
set -euo pipefail

# Split as a shell would, but run nothing that the text holds.
# -P keeps the checkout off sys.path, where a package would hide its installed copy.
with_words() {
  python -P -c 'import shlex, subprocess, sys
sys.exit(subprocess.call([sys.executable, "-P", *sys.argv[2:], *shlex.split(sys.argv[1])]))' "$@"
}

[[ -z $INSTALL ]] || with_words "$INSTALL" -m pip install

rm -rf "$WORK/report" "$WORK/html"
settings=(-D "copyfrom_cache_dir=$WORK/cache" -D "copyfrom_report_dir=$WORK/report")
[[ -z $URL ]] || settings+=(-D "copyfrom_preview_url=$URL")
[[ $IS_BASE == true ]] || settings+=(-D "copyfrom_compare_to=$WORK/base.json")
status=0
if [[ -n $PATHS ]]; then
  with_words "$PATHS" -m sphinx_copyfrom check "${settings[@]}" || status=$?
else
  with_words "$OPTIONS" -m sphinx -d "$WORK/doctrees" "${settings[@]}" "$SOURCE" "$WORK/html" || status=$?
fi

if [[ -f $WORK/report/report.json ]]; then
  echo "reported=true" >>"$GITHUB_OUTPUT"
  [[ $IS_BASE != true ]] || cp "$WORK/report/report.json" "$WORK/base.json"
elif ((status < 2)); then
  echo "::error title=sphinx-copyfrom::Nothing was checked. Add \"sphinx_copyfrom\" to extensions in conf.py."
  status=2
fi
exit "$status"
