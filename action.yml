name: sphinx-copyfrom
description: >-
  Build and check a Sphinx site, keep the cache, publish a preview of each pull request, comment
  on it, and remove the preview when it closes.

inputs:
  source:
    description: The folder with conf.py.
    default: docs
  paths:
    description: >-
      Files and folders for `sphinx-copyfrom check`, such as `README.md src`. If given, no site is
      built, so the project needs none, and there is no preview.
    default: ""
  install:
    description: >-
      Arguments of `pip install`, such as `. -r docs/requirements.txt`. Leave it empty if earlier
      steps have installed Sphinx, sphinx-copyfrom and the libraries.
    default: ""
  python-version:
    description: The Python that `install` goes into.
    default: "3.13"
  options:
    description: Options of sphinx-build, split as a shell would split them.
    default: -W -j auto
  preview:
    description: Whether to publish previews, `true` or `false`.
    default: "true"
  pages-branch:
    description: The branch that GitHub Pages serves.
    default: gh-pages
  pages-url:
    description: The address at which that branch is served, if not the usual one on github.io.
    default: ""
  comment:
    description: Whether to comment on pull requests, `true` or `false`.
    default: "true"
  name:
    description: >-
      Keeps apart the caches, comments and previews of several sites in one repository. Letters,
      digits, `-` and `_`.
    default: docs
  token:
    description: The token with which to push previews and to comment.
    default: ${{ github.token }}

outputs:
  html:
    description: The folder of the built site.
    value: ${{ steps.plan.outputs.work }}/html
  report:
    description: The folder of the report.
    value: ${{ steps.plan.outputs.work }}/report
  preview-url:
    description: The address of the preview, or nothing.
    value: ${{ steps.plan.outputs.url }}

# Values reach the scripts as environment variables, never as part of a command.
runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/plan.sh"
      env:
        NAME: ${{ inputs.name }}
        PREVIEW: ${{ inputs.paths == '' && inputs.preview || 'false' }}
        COMMENT: ${{ inputs.comment }}
        PAGES_URL: ${{ inputs.pages-url }}
        NUMBER: ${{ github.event.pull_request.number }}
        EVENT_ACTION: ${{ github.event.action }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}

    - if: ${{ steps.plan.outputs.build == 'true' && inputs.install != '' }}
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}

    - if: ${{ steps.plan.outputs.build == 'true' }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.work }}/cache
        key: copyfrom-cache.${{ inputs.name }}.${{ github.run_id }}.${{ github.run_attempt }}
        restore-keys: copyfrom-cache.${{ inputs.name }}.

    # The base has a cache of its own, which no pull request saves. One that did would find its
    # own copy first on the next push, and go on comparing with an old base.
    - if: ${{ steps.plan.outputs.base != '' }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.work }}/base.json
        key: copyfrom-base.${{ inputs.name }}.${{ steps.plan.outputs.base }}.
        restore-keys: copyfrom-base.${{ inputs.name }}.

    - if: ${{ steps.plan.outputs.fetch-base == 'true' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/base.sh" fetch
      env:
        WORK: ${{ steps.plan.outputs.work }}
        NAME: ${{ inputs.name }}
        GH_TOKEN: ${{ inputs.token }}

    - id: build
      if: ${{ steps.plan.outputs.build == 'true' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
      env:
        WORK: ${{ steps.plan.outputs.work }}
        URL: ${{ steps.plan.outputs.url }}
        IS_BASE: ${{ steps.plan.outputs.is-base }}
        SOURCE: ${{ inputs.source }}
        PATHS: ${{ inputs.paths }}
        INSTALL: ${{ inputs.install }}
        OPTIONS: ${{ inputs.options }}

    # Findings fail the step above, and that is when a reviewer needs the rest most.
    - if: ${{ !cancelled() && steps.build.outputs.reported == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.work }}/cache
        key: copyfrom-cache.${{ inputs.name }}.${{ github.run_id }}.${{ github.run_attempt }}

    - if: ${{ !cancelled() && steps.build.outputs.reported == 'true' && steps.plan.outputs.is-base == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.work }}/base.json
        key: copyfrom-base.${{ inputs.name }}.${{ github.sha }}.${{ github.run_id }}.${{ github.run_attempt }}

    - if: ${{ !cancelled() && steps.build.outputs.reported == 'true' && steps.plan.outputs.keep-base == 'true' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/base.sh" keep
      env:
        WORK: ${{ steps.plan.outputs.work }}
        NAME: ${{ inputs.name }}
        GH_TOKEN: ${{ inputs.token }}

    - if: ${{ !cancelled() && steps.build.outputs.reported == 'true' }}
      uses: actions/upload-artifact@v6
      with:
        name: copyfrom-report-${{ inputs.name }}
        path: ${{ steps.plan.outputs.work }}/report
        overwrite: true

    - id: publish
      if: ${{ !cancelled() && (steps.plan.outputs.remove == 'true' || (steps.build.outputs.reported == 'true' && steps.plan.outputs.url != '')) }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/publish.sh"
      env:
        WORK: ${{ steps.plan.outputs.work }}
        FOLDER: ${{ steps.plan.outputs.folder }}
        SUFFIX: ${{ steps.plan.outputs.suffix }}
        REMOVE: ${{ steps.plan.outputs.remove }}
        BRANCH: ${{ inputs.pages-branch }}
        GH_TOKEN: ${{ inputs.token }}

    - if: ${{ !cancelled() && steps.plan.outputs.comment == 'true' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
      env:
        WORK: ${{ steps.plan.outputs.work }}
        NAME: ${{ inputs.name }}
        NUMBER: ${{ github.event.pull_request.number }}
        REMOVE: ${{ steps.plan.outputs.remove }}
        BUILT: ${{ steps.build.outcome }}
        PUBLISHED: ${{ steps.publish.outcome }}
        GH_TOKEN: ${{ inputs.token }}
