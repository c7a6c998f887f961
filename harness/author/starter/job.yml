# Fails if an edit makes the agent choose its skills worse than in baseline.json.
# Set the repository's variable SKILLSLATE_URL to where SkillSlate can be cloned from and,
# for a model behind an endpoint, the secrets OPENAI_API_KEY and OPENAI_BASE_URL.
name: skills

on: pull_request

permissions:
  contents: read

env:
  SKILLS: <skills>
  POLICY: <policy>

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Build the harness
        env:
          SKILLSLATE_URL: ${{ vars.SKILLSLATE_URL }}
        run: |
          git clone --depth 1 "${SKILLSLATE_URL:?set this variable of the repository}" "$RUNNER_TEMP/skillslate"
          go build -C "$RUNNER_TEMP/skillslate" -o "$RUNNER_TEMP/bin/harness" ./harness
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - name: Check the library
        run: harness skills check "$SKILLS"
      - name: Run the cases
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENAI_BASE_URL: ${{ secrets.OPENAI_BASE_URL }}
        run: harness eval --suite cases.yaml --skills "$SKILLS" --policy "$POLICY"<server> --out "$RUNNER_TEMP/gate/run"
      - name: Compare with the baseline
        run: harness compare baseline.json "$RUNNER_TEMP/gate/run" --junit "$RUNNER_TEMP/gate/junit.xml" --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: ${{ runner.temp }}/gate
