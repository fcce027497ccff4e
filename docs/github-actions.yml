# Copy this to .github/workflows/iphones.yml. Its settings are in ci.md.
name: iPhones

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  smoke:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install Truetap
        env:
          PACKAGE: ${{ vars.TRUETAP_PACKAGE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/truetap" "$PACKAGE"
          echo "$RUNNER_TEMP/truetap/node_modules/.bin" >> "$GITHUB_PATH"

      - name: Run the smoke jobs
        env:
          TRUETAP_URL: ${{ vars.TRUETAP_URL }}
          TRUETAP_TOKEN: ${{ secrets.TRUETAP_TOKEN }}
        # With exec, cancelling the workflow reaches truetap, which cancels its runs.
        run: exec truetap run jobs --tag smoke --timeout 1800 --junit truetap.xml

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: truetap-junit
          path: truetap.xml
