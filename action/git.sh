# shellcheck shell=bash
# Sourced by the scripts that reach the repository. They work outside the checkout, in $WORK.

export remote=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
# In the environment, so that the token is in no file and no command line.
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader GIT_CONFIG_VALUE_0
GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$GH_TOKEN" | base64 | tr -d '\n')"
export GIT_AUTHOR_NAME="github-actions[bot]" GIT_COMMITTER_NAME="github-actions[bot]"
export GIT_AUTHOR_EMAIL="41898282+github-actions[bot]@users.noreply.github.com"
export GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL
mkdir -p "$WORK"
cd "$WORK" || exit
