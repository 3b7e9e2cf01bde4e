import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { loadFirstScreen, queryClient } from "./api/queries";
import { followUpdates } from "./api/updates";
import { ErrorBoundary } from "./components/ErrorBoundary";
import { refuseStrayDrops } from "./lib/fileDrops";
import { keepFocus } from "./lib/keepFocus";
import { t } from "./lib/text";
import { followTheme } from "./lib/theme";

followTheme();
followUpdates();
keepFocus();
refuseStrayDrops();

function draw() {
  const root = document.getElementById("root");
  if (!root) return;
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <ErrorBoundary title={t("Paddock cannot draw its window")}>
          <App />
        </ErrorBoundary>
      </QueryClientProvider>
    </StrictMode>,
  );
}

// Text that is laid out before its font has arrived costs a search of the system's fonts,
// and is then laid out again.
const fonts = ["Inter Variable", "JetBrains Mono Variable"].map((family) =>
  document.fonts.load(`1em "${family}"`),
);
void Promise.allSettled([loadFirstScreen(), ...fonts]).then(draw);
