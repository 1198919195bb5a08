export default {
  forbidden: [
    {
      name: 'no-circular',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
  ],
  options: {
    // Type-only imports count too.
    tsPreCompilationDeps: true,
    // eslint.config.js enforces the order of the packages, so a cycle can only lie within one.
    includeOnly: '^(packages|apps|tools)/[^/]+/src/',
    skipAnalysisNotInRules: true,
  },
};
