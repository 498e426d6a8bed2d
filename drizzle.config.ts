import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  schema: "./{core,apps}/**/tables.ts",
  out: "migrations",
  casing: "snake_case",
});
