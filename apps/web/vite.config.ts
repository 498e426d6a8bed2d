import tailwind from "@tailwindcss/vite";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [tailwind()],
  // The content security policy takes no fonts from data: addresses.
  build: { target: "es2024", cssTarget: "chrome123", assetsInlineLimit: 0, reportCompressedSize: false },
});
