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
echo "$mark" >"$body"
if [[ $REMOVE == true ]]; then
  [[ -n $id ]] || exit 0
  printf '## Documentation check\n\nThis pull request is closed, so its preview is removed.\n' >>"$body"
elif [[ -f $WORK/report/summary.md ]]; then
  cat "$WORK/report/summary.md" >>"$body"
else # The last push's verdict must not stand for this one.
  printf '## Documentation check\n\nThe build stopped before it could report. See [its log](%s).\n' \
    "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" >>"$body"
fi

if [[ -n $id ]]; then
  gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body"
else
  gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$body"
fi
