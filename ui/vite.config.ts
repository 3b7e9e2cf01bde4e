import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { alias: { "@": "/src" } },
  server: { host: "127.0.0.1", port: 1420, strictPort: true, fs: { allow: [".", "../icons"] } },
  build: {
    // The content security policy refuses fonts in data: URLs.
    assetsInlineLimit: 0,
    // Or a screen's look would depend on which others have been loaded.
    cssCodeSplit: false,
    // Scripts are read from disk, and only the first screen's is waited for.
    chunkSizeWarningLimit: 1000,
  },
});
