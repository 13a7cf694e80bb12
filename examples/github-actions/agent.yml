# Copy this to .github/workflows/. It needs the secret ANTHROPIC_API_KEY, and the
# variable PROCTOR_REPOSITORY, which names a copy of Proctor's source as OWNER/NAME.
name: Agent

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  AGENT: anthropic/claude-sonnet-4-6

jobs:
  scenarios:
    # A pull request from a fork is given no secrets.
    if: ${{ !github.event.pull_request.head.repo.fork }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.PROCTOR_REPOSITORY }}
          path: .proctor/source
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: .proctor/source/go.mod
          cache-dependency-path: .proctor/source/go.sum
      - name: Install Proctor
        run: go install -C .proctor/source ./cmd/proctor

      - name: Fetch the last good run of main
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: baseline.jsonl
          key: proctor-${{ github.event.pull_request.base.sha }}
          restore-keys: proctor-

      - name: Run the scenarios
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          flags=(--min-pass-rate 90% --junit junit.xml --markdown "$GITHUB_STEP_SUMMARY")
          status=0
          proctor run scenarios --agent "$AGENT" --trials 5 "${flags[@]}" || status=$?
          # 3 leaves the verdict open, as when the provider was down for a while.
          if [[ $status == 3 ]]; then
            exec proctor run --resume last "${flags[@]}"
          fi
          exit "$status"

      - name: Compare with main
        if: ${{ !cancelled() && hashFiles('baseline.jsonl') != '' }}
        run: |
          base=$(proctor import baseline.jsonl --json | jq -r '.runs[0].run')
          proctor compare "$base" last --markdown "$GITHUB_STEP_SUMMARY"

      - name: Make this run the baseline
        if: github.event_name == 'push'
        run: proctor export last -o baseline.jsonl
      - if: github.event_name == 'push'
        uses: actions/cache/save@v4
        with:
          path: baseline.jsonl
          key: proctor-${{ github.sha }}

      - name: Write the page
        if: ${{ !cancelled() }}
        run: proctor export last -o run.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: proctor
          path: |
            junit.xml
            run.html
