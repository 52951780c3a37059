#!/usr/bin/env bash
# `keep` or `fetch` the default branch's report. GitHub evicts a cache that is unused for a week,
# so the report is also kept under a ref that is no branch, which a clone does not fetch.
set -euo pipefail
source "$GITHUB_ACTION_PATH/action/git.sh"

ref=refs/copyfrom/$NAME
export GIT_DIR=$WORK/base.git
git init --quiet --bare
if [[ $1 == keep ]]; then
  tree=$(printf '100644 blob %s\treport.json\n' "$(git hash-object -w base.json)" | git mktree)
  git push --quiet --force "$remote" "$(git commit-tree -m "Report of $GITHUB_SHA" "$tree"):$ref" ||
    echo "Cannot push $ref, so only the cache holds this report. The job needs 'contents: write'."
elif [[ ! -f base.json && -n $(git ls-remote "$remote" "$ref") ]] && git fetch --quiet "$remote" "$ref"; then
  git cat-file blob FETCH_HEAD:report.json >base.json
fi
