// A changelog is for users, so it has no commit hashes. All packages share one version, so it lists no updated dependencies.
module.exports = {
  getReleaseLine: async ({ summary }) => `- ${summary.replace(/\n(?=.)/g, "\n  ")}\n`,
  getDependencyReleaseLine: async () => "",
};
