#!/usr/bin/env bash
# Decide what this run does. The other steps go by these outputs.
set -euo pipefail

refuse() {
  echo "::error title=sphinx-copyfrom::$1"
  exit 2
}
output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

[[ $NAME =~ ^[A-Za-z0-9_-]+$ ]] || refuse "'name' may hold only letters, digits, - and _."
[[ $PREVIEW =~ ^(true|false)$ ]] || refuse "'preview' must be true or false."
[[ $COMMENT =~ ^(true|false)$ ]] || refuse "'comment' must be true or false."
# That event hands a token that can write to a job that runs the pull request's examples.
[[ $GITHUB_EVENT_NAME != pull_request_target ]] || refuse "Run on pull_request, not pull_request_target."

output work "$RUNNER_TEMP/copyfrom-$NAME"
suffix=-$NAME
[[ $NAME != docs ]] || suffix=""
output suffix "$suffix"
if [[ $GITHUB_EVENT_NAME != pull_request ]]; then
  output build true
  output is-base true
  if [[ $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]]; then
    output keep-base true
    output remove "$PREVIEW"
  fi
  exit
fi

# The token of a fork's pull request cannot write, and nor can Dependabot's.
if [[ $HEAD_REPOSITORY != "$GITHUB_REPOSITORY" || $GITHUB_ACTOR == "dependabot[bot]" ]]; then
  PREVIEW=false COMMENT=false
fi
folder=pr-preview/pr-$NUMBER$suffix
output folder "$folder"

if [[ $EVENT_ACTION == closed ]]; then
  output remove "$PREVIEW"
  [[ $PREVIEW == false ]] || output comment "$COMMENT"
  exit
fi
output build true
output comment "$COMMENT"

# What is checked out is a merge, whose first parent is the base branch as it is now.
if [[ $(git rev-parse HEAD 2>/dev/null) == "$GITHUB_SHA" ]]; then
  BASE_SHA=$(git cat-file commit HEAD | sed -n '2s/^parent //p')
fi
output base "$BASE_SHA"
[[ $GITHUB_BASE_REF != "$DEFAULT_BRANCH" ]] || output fetch-base true

if [[ $PREVIEW == true ]]; then
  if [[ -z $PAGES_URL ]]; then
    host=$(tr '[:upper:]' '[:lower:]' <<<"${GITHUB_REPOSITORY%/*}").github.io
    repository=${GITHUB_REPOSITORY#*/}
    PAGES_URL=https://$host
    [[ $(tr '[:upper:]' '[:lower:]' <<<"$repository") == "$host" ]] || PAGES_URL+=/$repository
  fi
  output url "${PAGES_URL%/}/$folder/"
fi
