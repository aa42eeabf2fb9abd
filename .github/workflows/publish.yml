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
      - name: The tag names the version of both packages
        run: |
          for folder in . ./cases; do
            test "$GITHUB_REF_NAME" = "v$(node -p "require('$folder/package.json').version")"
          done
      - name: No placeholder is left
        run: |
          if git grep -nE 'example\.com/n8n-nodes-threat-intel|maintainers@example\.com'; then
            echo 'Run npm run set-repository first: see docs/releasing.md.'
            exit 1
          fi
      - run: npm ci --ignore-scripts
      # A version that is there already is passed over, so that a run which failed half-way can be run again.
      - name: Publish both packages
        run: |
          for folder in . ./cases; do
            name="$(node -p "require('$folder/package.json').name")"
            if [ -z "$(npm view "$name@${GITHUB_REF_NAME#v}" version 2>/dev/null)" ]; then
              (cd "$folder" && npm publish --provenance --access public)
            fi
          done
