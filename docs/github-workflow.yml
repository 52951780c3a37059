name: docs

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: write # to publish the preview
  pull-requests: write # to comment

jobs:
  docs:
    runs-on: ubuntu-latest
    env:
      IS_OWN_PULL_REQUEST: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install . -r docs/requirements.txt

      # The cache also carries the last report of main, which a preview is compared with.
      - uses: actions/cache/restore@v4
        with:
          path: build/cache
          key: copyfrom-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: copyfrom-

      - name: Build
        env:
          PREVIEW: ${{ github.event.number && format('https://{0}.github.io/{1}/pr-preview/pr-{2}/', github.repository_owner, github.event.repository.name, github.event.number) || '' }}
        run: >
          sphinx-build -W -j auto -d build/doctrees docs build/html
          -D copyfrom_cache_dir=../build/cache
          -D copyfrom_compare_to=../build/cache/base.json
          -D "copyfrom_preview_url=$PREVIEW"

      - if: ${{ !cancelled() && github.event_name == 'push' }}
        run: cp build/doctrees/copyfrom-report/report.json build/cache/base.json
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: build/cache
          key: copyfrom-${{ github.run_id }}-${{ github.run_attempt }}

      # A fork's token cannot write. Its findings still show as annotations and in the job summary.
      - name: Publish the preview
        if: ${{ !cancelled() && env.IS_OWN_PULL_REQUEST == 'true' }}
        uses: rossjrw/pr-preview-action@v1
        with:
          source-dir: build/html
          action: deploy
          comment: false
      - name: Comment
        if: ${{ !cancelled() && env.IS_OWN_PULL_REQUEST == 'true' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: >
          gh pr comment "$NUMBER" --edit-last --create-if-none
          --body-file build/doctrees/copyfrom-report/summary.md
