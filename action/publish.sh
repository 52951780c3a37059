#!/usr/bin/env bash
# Put the preview into its folder of the Pages branch, or take it out. With no FOLDER, it only
# takes out those of closed pull requests. Nothing else there changes.
set -euo pipefail
source "$GITHUB_ACTION_PATH/action/git.sh"

# No workflow runs when a pull request with conflicts is closed, so a later run clears up.
remove_closed() {
  for report in pr-preview/pr-*/_copyfrom/report.json; do
    [[ $report =~ ^(pr-preview/pr-([0-9]+)$SUFFIX)/ ]] || continue
    preview=${BASH_REMATCH[1]}
    state=$(gh api "repos/$GITHUB_REPOSITORY/pulls/${BASH_REMATCH[2]}" --jq .state) || continue
    [[ $state != closed ]] || git rm -r --quiet -- "$preview"
  done
}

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

  [[ -z $FOLDER ]] || git rm -r --quiet --ignore-unmatch -- "$FOLDER"
  remove_closed
  message="Remove ${FOLDER:-the previews of closed pull requests}"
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
said="title=sphinx-copyfrom::Cannot push to $BRANCH. The job needs 'contents: write', or set 'preview: false'."
if [[ -n $FOLDER ]]; then
  echo "::error $said"
  exit 1
fi
echo "::warning $said"
