import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  server: { host: "127.0.0.1", port: 1420, strictPort: true, fs: { allow: [".", "../icons"] } },
  build: {
    // The content security policy refuses fonts in data: URLs.
    assetsInlineLimit: 0,
    // The bundle is read from disk, so splitting it gains nothing.
    chunkSizeWarningLimit: 1000,
  },
});
