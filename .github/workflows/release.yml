name: Release

on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: checks
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm run tarballs
      - name: Attach the tarballs to the release
        run: gh release upload "$GITHUB_REF_NAME" tarballs/*.tgz --clobber
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish the versions that the registry doesn't have
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm run -s pnpm -- exec changeset publish --no-git-tag
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
