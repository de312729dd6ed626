name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - id: models
        uses: actions/cache/restore@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/pytest-prosody/models
          key: models-${{ hashFiles('pytest_prosody/extraction/ctc/store.py', 'pytest_prosody/settings.py', 'examples/piper_voice.py') }}
      - run: bash .ci/run
        env:
          UV_TORCH_BACKEND: cpu
      # Plain actions/cache saves nothing from a red job.
      - if: ${{ !cancelled() && steps.models.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/pytest-prosody/models
          key: ${{ steps.models.outputs.cache-primary-key }}
