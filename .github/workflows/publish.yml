name: Publish

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      # npm takes this identity in place of a token, and signs the provenance statement with it.
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          # Its npm is new enough for trusted publishing.
          node-version: 24
          package-manager-cache: false
      - name: The tag names the version in package.json
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - name: No placeholder is left
        run: |
          if git grep -nE 'example\.com/n8n-nodes-threat-intel|maintainers@example\.com'; then
            echo 'Run npm run set-repository first: see docs/releasing.md.'
            exit 1
          fi
      - run: npm ci --ignore-scripts
      - run: npm publish --provenance --access public
