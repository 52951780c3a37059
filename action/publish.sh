#!/usr/bin/env bash
# Put the preview into its folder of the Pages branch, or take it out. Nothing else there changes.
set -euo pipefail

remote=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
# In the environment, so that the token is in no file and no command line.
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader GIT_CONFIG_VALUE_0
GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$GH_TOKEN" | base64 | tr -d '\n')"
export GIT_AUTHOR_NAME="github-actions[bot]" GIT_COMMITTER_NAME="github-actions[bot]"
export GIT_AUTHOR_EMAIL="41898282+github-actions[bot]@users.noreply.github.com"
export GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL

mkdir -p "$WORK"
# Another pull request may push first. Then this one starts again from what that one left.
for attempt in 1 2 3 4 5; do
  cd "$WORK"
  rm -rf pages
  heads=$(git ls-remote "$remote" "refs/heads/$BRANCH")
  if [[ -n $heads ]]; then
    git clone --quiet --depth 1 --branch "$BRANCH" "$remote" pages
  elif [[ $REMOVE == true ]]; then
    exit
  else
    git init --quiet --initial-branch "$BRANCH" pages
    touch pages/.nojekyll
    git -C pages add .nojekyll
  fi
  cd pages

  git rm -r --quiet --ignore-unmatch -- "$FOLDER"
  message="Remove $FOLDER"
  if [[ $REMOVE != true ]]; then
    message="Publish $FOLDER"
    mkdir -p "$FOLDER"
    cp -R "$WORK/html/." "$FOLDER"
    git add --force -- "$FOLDER"
    # It is not added to a branch that exists, whose own site may need Jekyll.
    [[ -e .nojekyll ]] || echo "::warning title=sphinx-copyfrom::Add a .nojekyll file at the root of $BRANCH, or Pages hides the preview's folders that start with _."
  fi
  git diff --cached --quiet && exit
  git commit --quiet --message "$message"
  git push --quiet "$remote" "HEAD:refs/heads/$BRANCH" && exit
  echo "Attempt $attempt to push $BRANCH has failed."
done
echo "::error title=sphinx-copyfrom::Cannot push to $BRANCH. The job needs 'contents: write', or set 'preview: false'."
exit 1
