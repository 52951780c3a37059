#!/usr/bin/env bash
# Keep one comment on the pull request. A hidden mark tells it from those of other workflows.
set -euo pipefail

mark="<!-- sphinx-copyfrom: $NAME -->"
issues=repos/$GITHUB_REPOSITORY/issues
# Anybody can write the mark, so the author counts too. A workflow's own token has no user.
me=$(gh api user --jq .login 2>/dev/null) || me=""
ours=$(gh api --paginate "$issues/$NUMBER/comments" --jq \
  ".[] | select((.user.type == \"Bot\" or .user.login == \"$me\") and (.body | startswith(\"$mark\"))) | .id")
id=${ours%%$'\n'*}

mkdir -p "$WORK"
body=$WORK/comment.md
log="[the log]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID)"
say() { printf '%s\n\n' "$1" >>"$body"; }

echo "$mark" >"$body"
say "## Documentation check"
if [[ $REMOVE == true ]]; then
  [[ -n $id && $PUBLISHED == success ]] || exit 0
  say "This pull request is closed, so its preview is removed."
elif [[ -f $WORK/report/summary.md ]]; then
  # Sphinx's own warnings fail a build too, and the summary knows nothing of those.
  [[ $BUILT == success ]] || say "**The build failed.** Sphinx's own warnings, if any, are only in $log."
  [[ $PUBLISHED != failure ]] || say "**The preview could not be published.** See $log."
  tail -n +3 "$WORK/report/summary.md" >>"$body"
else # The last push's verdict must not stand for this one.
  say "**The build stopped before it could report.** See $log."
fi

if [[ -n $id ]]; then
  gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body"
else
  gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$body"
fi
