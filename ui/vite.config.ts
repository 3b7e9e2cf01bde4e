import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** `main.tsx` imports `start.tsx` once it has the language. This fetches it meanwhile. */
const preloadStart: Plugin = {
  name: "preload-start",
  transformIndexHtml: (_, { bundle = {} }) =>
    Object.values(bundle)
      .filter((file) => file.type === "chunk" && file.name === "start")
      .map(({ fileName }) => ({
        tag: "link",
        attrs: { rel: "modulepreload", crossorigin: true, href: `/${fileName}` },
        injectTo: "head",
      })),
};

export default defineConfig({
  plugins: [react(), preloadStart],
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
