module.exports = {
  forbidden: [
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
    { name: "core-stands-alone", severity: "error", from: { path: "^core" }, to: { path: "^(apps|handlers)" } },
    { name: "handlers-know-no-apps", severity: "error", from: { path: "^handlers" }, to: { path: "^apps" } },
    {
      name: "core-knows-no-platform",
      severity: "error",
      from: { path: "^core" },
      to: { path: "node_modules/(@slack|@octokit|@linear|probot)/" },
    },
    {
      name: "handlers-do-no-io",
      severity: "error",
      from: { path: "^handlers" },
      to: { path: "^(node:)?(fs|net|https?|child_process)(/|$)" },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
