import module from "node:module";

/**
 * Node parses a package's whole export map again for each import that leads there. Drizzle's has hundreds of entries
 * and hundreds of importers, which made up a third of the hub's start.
 */
export function rememberDrizzleImports() {
  /** @type {Map<string, import("node:module").ResolveFnOutput>} */
  const resolved = new Map();
  module.registerHooks({
    resolve(specifier, context, next) {
      const target = specifier.startsWith(".") ? new URL(specifier, context.parentURL).href : specifier;
      if (!target.includes("drizzle-orm") || !context.conditions.includes("import")) return next(specifier, context);
      const found = resolved.get(target) ?? next(specifier, context);
      resolved.set(target, found);
      return { ...found, shortCircuit: true };
    },
  });
}
